# TARGETS: cpu cuda-emulated cuda
# REQUIRES: compiler
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s %if mpi %{ %mpiexec %}
"""The three passes on the loops and branches of `scf`, against NumPy."""

import sys
from pathlib import Path

import numpy as np

from Support.tools import run

Path("loops.mlir").write_text("""
!v = tensor<?xf64>
!s = tensor<f64>

func.func private @step(%h: !v, %x: !v) -> !v {
  %sum = named.add %h, %x : !v
  %y = named.sin %sum : !v
  return %y : !v
}

// A counted loop round a branch and a scan, with a number among its carries.
func.func @main(%w: !v {named.dims = #named.dims<K>},
                %x: tensor<?x5xf64, #named.dims<K, T>>) -> !s {
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c6 = arith.constant 6 : i32
  %first = arith.constant 0 : index
  %one = arith.constant 1 : index
  %zero = arith.constant 0.0 : f64
  %r:2 = scf.for %i = %c1 to %c6 step %c2 iter_args(%h = %w, %n = %first) -> (!v, index) : i32 {
    %at = arith.index_cast %i : i32 to index
    %t = arith.subi %at, %n : index
    %column = named.select %x, %t T at ? : tensor<?x5xf64, #named.dims<K, T>>, index -> !v
    %total = named.sum %column : !v -> !s
    %number = tensor.extract %total[] : !s
    %positive = arith.cmpf ogt, %number, %zero : f64
    %next = scf.if %positive -> !v {
      %root = named.sqrt %total : !s
      %y = named.mul %h, %root : !v, !s -> !v
      scf.yield %y : !v
    } else {
      %y = named.scan over T reverse carry(%h : !v)
          inputs(%x : tensor<?x5xf64, #named.dims<K, T>>) -> !v {
      ^bb0(%position: index, %carry: !v, %point: !v):
        %new = func.call @step(%carry, %point) : (!v, !v) -> !v
        named.yield %new : !v
      }
      scf.yield %y : !v
    }
    %m = arith.addi %n, %one : index
    scf.yield %next, %m : !v, index
  }
  %squares = named.square %r#0 : !v
  %loss = named.sum %squares : !v -> !s
  return %loss : !s
}

// Halves the vector until it is short, or 6 times, and counts.
func.func @shrink(%w: !v {named.dims = #named.dims<K>},
                  %x: tensor<?x5xf64, #named.dims<K, T>>) -> !s {
  %first = arith.constant 0 : index
  %one = arith.constant 1 : index
  %six = arith.constant 6 : index
  %limit = arith.constant 0.3 : f64
  %half = named.full 0.5 : tensor<f64>
  %start = named.sum %x over [T] : tensor<?x5xf64, #named.dims<K, T>> -> !v
  %r:3 = scf.while (%v = %start, %n = %first) : (!v, index) -> (index, f64, !v) {
    %dot = named.matmul %v, %v : !v, !v -> !s
    %square = tensor.extract %dot[] : !s
    %length = math.sqrt %square : f64
    %long = arith.cmpf ogt, %length, %limit : f64
    %early = arith.cmpi slt, %n, %six : index
    %more = arith.andi %long, %early : i1
    scf.condition(%more) %n, %length, %v : index, f64, !v
  } do {
  ^bb0(%n: index, %length: f64, %v: !v):
    %y = named.mul %v, %half : !v, !s -> !v
    %m = arith.addi %n, %one : index
    scf.yield %y, %m : !v, index
  }
  %count = arith.index_cast %r#0 : index to i64
  %real = arith.sitofp %count : i64 to f64
  %both = arith.addf %real, %r#1 : f64
  %result = tensor.from_elements %both : !s
  return %result : !s
}""")


def main(w, x):
    for column in x.T[1:4]:
        if column.sum() > 0:
            w = w * np.sqrt(column.sum())
        else:
            for point in x.T[::-1]:
                w = np.sin(w + point)
    return (w * w).sum()


def shrink(_, x):
    length, count = np.linalg.norm(x.sum(1)), 0
    while length > 0.3 and count < 6:
        length, count = length / 2, count + 1
    return count + length


def differentiate(function, w, step=1e-5):
    moves = np.eye(len(w)) * step
    return np.array([function(w + d) - function(w - d) for d in moves]) / (2 * step)


def check(passes, want, *arrays, entry="main", ranks=1):
    flags = [f"--named-{name} func={entry}" for name in passes]
    run("named-opt", "loops.mlir", *flags, "-o", "new.mlir")
    for index, array in enumerate(arrays):
        np.save(f"{index}.npy", array)
    files = [f"--input={index}.npy" for index in range(len(arrays))]
    launcher = [*sys.argv[1:], "-n", ranks] if ranks > 1 else []
    run(
        *launcher, "named-run", "new.mlir", f"--entry={entry}", *files, "--output=y.npy"
    )
    np.testing.assert_allclose(np.load("y.npy"), want, rtol=1e-5, atol=1e-5)
    Path("y.npy").unlink()


random = np.random.default_rng(0)
w, xs = random.normal(size=3), random.normal(size=(4, 3, 5))
x, g = xs[0], random.normal(size=3)
GRAD, VJP, VMAP = "grad=argnums=0", "grad=vjp", "vmap=dim=B argnums=1"
each = np.array([differentiate(lambda w, x=x: main(w, x), w) for x in xs])

check([], main(w, x), w, x)
check([GRAD], each[0], w, x)
bend = differentiate(
    lambda w: differentiate(lambda w: main(w, x), w, 1e-4) @ g, w, 1e-4
)
check([GRAD, VJP], bend, w, x, g)
check([VMAP, VJP], each.sum(0), w, xs, np.ones(4))
scaled = xs * np.array([1e-3, 0.3, 1, 1e3])[:, None, None]
counts = [shrink(w, x) for x in scaled]
check([VMAP], counts, w, scaled, entry="shrink")
ranks = 2 if sys.argv[1:] else 1
for name in "BK":
    check([GRAD, VMAP, f"shard=dim={name}"], each, w, xs, ranks=ranks)
    check([VMAP, f"shard=dim={name}"], counts, w, scaled, entry="shrink", ranks=ranks)
