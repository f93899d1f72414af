# RUN: env NAMED_GUARD_PAGES=1 %python %s
# RUN: env NAMED_GUARD_PAGES=before %python %s --quick
"""Each kernel against NumPy, at sizes around every vector, tile and block edge.

Values are small integers wherever possible, so that results must be exact. Guard
pages catch any access outside a buffer, and fresh buffers hold NaN.
"""

import itertools
import random
import sys

import numpy as np
from Inputs.linalg_text import DTYPES, TARGETS, Program, Tensor
from numpy.lib.stride_tricks import sliding_window_view

from Support import capi

QUICK = "--quick" in sys.argv
EDGES = [0, 1, 2, 3, 5, 6, 7, 8, 9, 12, 13, 15, 16, 17, 31, 32, 33, 63, 64, 65, 127]
EDGES += [128, 129, 255, 256, 257, 511, 513, 1023, 1024, 1025, 2049]
# Large enough to be threaded.
MAX_POINTS = 3_000_000

choices = random.Random(2)
values = np.random.default_rng(2)
targets = itertools.cycle(["avx2", "avx512", "neon", "avx2", "host"])


def pick_sizes(letters, smallest):
    while True:
        sizes = {d: choices.choice(EDGES[: choices.choice([12, 32])]) for d in letters}
        points = np.prod([max(size, 1) for size in sizes.values()], dtype=float)
        if points <= MAX_POINTS and all(size >= smallest for size in sizes.values()):
            return sizes


def make_input(tensor, sizes):
    shape = [sizes[dim] for dim in tensor.dims]
    low = 0 if tensor.element == "i1" else -3
    high = 2 if tensor.element == "i1" else 4
    return values.integers(low, high, shape, np.int8).astype(DTYPES[tensor.element])


def check(label, letters, build, reference, tolerance=0.0, smallest=0):
    """Runs one dynamic program on many sizes, and a static or mixed one on its own."""
    letters = sorted(set(letters) - set(",->"))
    fixed = pick_sizes(letters, smallest)
    if choices.random() < 0.3:
        fixed = dict(list(fixed.items())[1:])
    for static, runs in [({}, 25)] if QUICK else [({}, 25), (fixed, 1)]:
        target = next(targets)
        program = Program(static)
        results = build(program)
        results = results if isinstance(results, list) else [results]
        function = program.compile(*results, target=target)
        for _ in range(runs):
            sizes = pick_sizes(letters, smallest) | static
            if np.prod([max(n, 1) for n in sizes.values()], dtype=float) > MAX_POINTS:
                sizes = dict.fromkeys(letters, 3) | static
            where = f"{label} on {target} with {sizes}, static {list(static)}"
            inputs = [make_input(tensor, sizes) for tensor in program.arguments]
            expected = reference(*inputs)
            expected = expected if isinstance(expected, list) else [expected]
            alone, threaded = function(*inputs), function(*inputs, threads=3)
            for want, got, again in zip(expected, alone, threaded, strict=True):
                assert got.shape == np.shape(want), where
                assert got.tobytes() == again.tobytes(), f"threads change {where}"
                if not np.array_equal(got, want):
                    np.testing.assert_allclose(
                        got, want, tolerance, tolerance, err_msg=where
                    )


def split(equation):
    inputs, output = equation.split("->")
    return inputs.split(","), output


def einsum(equation, *inputs):
    wide = (x.astype(np.float64) for x in inputs)
    return np.einsum(equation, *wide, optimize=True)


def check_pointwise(equation, element):
    (left, right), output = split(equation)

    def build(p):
        a, b = p.argument(left, element), p.argument(right, element)
        op = {"f": "arith.mulf", "i": "arith.muli"}[element[0]]
        return p.map("arith.andi" if element == "i1" else op, a, b, dims=output)

    check(f"{equation} {element}", equation, build, lambda *x: einsum(equation, *x))


def check_sum(equation, element):
    (dims,), output = split(equation)
    op, zero = ("arith.addf", "0.0") if element[0] == "f" else ("arith.addi", "0")
    check(
        f"sum {equation} {element}",
        equation,
        lambda p: p.reduce(op, zero, p.argument(dims, element), output),
        lambda x: einsum(equation, x),
    )


def check_contraction(equation, element="f32", total=None):
    (left, right), output = split(equation)

    def build(p):
        a, b = p.argument(left, element), p.argument(right, element)
        return p.contract(a, b, output, total)

    check(f"{equation} {element}", equation, build, lambda *x: einsum(equation, *x))


def softmax(x, axis):
    x = x.astype(np.float64)
    powers = np.exp(x - x.max(axis, keepdims=True, initial=-np.inf))
    return powers / powers.sum(axis, keepdims=True)


def pointwise():
    for equation, element in [
        (",->", "f32"),
        ("ij,ij->ij", "f32"),
        ("ijk,j->ijk", "f64"),
        ("i,j->ij", "f16"),
        ("ji,ij->ij", "f32"),
        ("kji,j->ijk", "i8"),
        ("ji,j->ij", "i1"),
        ("ijj,j->ij", "i64"),
    ]:
        check_pointwise(equation, element)

    def divide(p):
        body = """%zero = arith.constant 0 : i32
          %one = arith.constant 1 : i32
          %c = arith.cmpi eq, %x1, %zero : i32
          %d = arith.select %c, %one, %x1 : i32
          %r = arith.floordivsi %x0, %d : i32
          linalg.yield %r : i32"""
        inputs = [p.argument("ij", "i32"), p.argument("ij", "i32")]
        return p.generic(inputs, [p.empty("ij", "i32")], body)

    check("divide", "ij", divide, lambda x, y: x // np.where(y == 0, 1, y))

    def compare(p):
        x, y = p.argument("ij"), p.argument("j")
        less = p.map("arith.cmpf olt, %x0, %x1 : f32", x, y, element="i1")
        return [less, p.map("arith.select", less, x, y, element="f32")]

    check("where", "ij", compare, lambda x, y: [x < y, np.minimum(x, y)])

    def number(p):
        body = """%i = linalg.index 0 : index
          %j = linalg.index 1 : index
          %s = arith.subi %i, %j : index
          %r = arith.index_cast %s : index to i64
          linalg.yield %r : i64"""
        (grid,) = p.generic([p.argument("ij")], [p.empty("ij", "i64")], body)
        return p.transpose(grid, "ji")

    check("index", "ij", number, lambda x: np.subtract(*np.indices(x.shape)).T)


def reductions():
    for equation, element in [
        ("ij->", "f32"),
        ("ij->i", "f32"),
        ("ij->j", "f32"),
        ("ijk->j", "f64"),
        ("ijk->ki", "i32"),
        ("ijkl->jl", "f32"),
        ("ii->", "i64"),
    ]:
        check_sum(equation, element)
    check(
        "any",
        "ij",
        lambda p: p.reduce("arith.ori", "0", p.argument("ij", "i1"), "i"),
        lambda x: x.any(1),
    )

    for op, start, element, reference in [
        ("xori", "0", "i32", lambda x: np.bitwise_xor.reduce(x, 1)),
        ("minnumf", "9.0", "f32", lambda x: x.min(1, initial=9)),
    ]:
        check(
            op,
            "ij",
            lambda p, op=op, start=start, element=element: p.reduce(
                f"arith.{op}", start, p.argument("ij", element), "i"
            ),
            reference,
        )

    def argmax(p, keep, over):
        body = f"""%n = linalg.index {over} : index
          %i = arith.index_cast %n : index to i64
          %c = arith.cmpf ogt, %x0, %o0 : f32
          %v = arith.select %c, %x0, %o0 : f32
          %p = arith.select %c, %i, %o1 : i64
          linalg.yield %v, %p : f32, i64"""
        x = p.argument("ij")
        starts = [p.fill(keep, "f32", "0xFF800000"), p.fill(keep, "i64", 0)]
        return p.generic([x], starts, body)

    for keep, over in [("i", 1), ("j", 0)]:
        check(
            f"argmax {over}",
            "ij",
            lambda p, keep=keep, over=over: argmax(p, keep, over),
            lambda x, over=over: [x.max(over), x.argmax(over)],
            smallest=1,
        )


def tall_columns():
    """Threads take parts of the rows, as many as there are rows and stack for."""
    for op, start, element, reference in [
        ("addf", "5.0", "f32", lambda x: x.sum(0) + 5),
        ("minsi", "2", "i64", lambda x: x.min(0, initial=2)),
    ]:
        for static in [{}, {"i": 1537, "j": 33}]:
            p = Program(static)
            total = p.reduce(f"arith.{op}", start, p.argument("ij", element), "j")
            function = p.compile(total, target=next(targets))
            shapes = [*itertools.product([767, 768, 1535, 1537], [0, 1, 33])]
            shapes += [(24_577, 17), (1537, 2049), (769, 8193)]
            for i, j in [static.values()] if static else shapes:
                x = make_input(p.arguments[0], {"i": i, "j": j})
                for threads in (1, 3):
                    (got,) = function(x, threads=threads)
                    np.testing.assert_array_equal(got, reference(x), f"{op} {i}x{j}")


def rows():
    for dims, over in [("ij", "j"), ("ijk", "j"), ("ij", "i")]:
        check(
            f"softmax {dims} over {over}",
            dims,
            lambda p, dims=dims, over=over: p.softmax(p.argument(dims), over),
            lambda x, dims=dims, over=over: softmax(x, dims.index(over)),
            tolerance=1e-6,
        )

    # No element, so no time, however many rows.
    p = Program()
    function = p.compile(p.softmax(p.argument("ij"), "j"))
    assert function(np.empty((2**50, 0), np.float32))[0].shape == (2**50, 0)

    def with_scratch(p):
        x = p.argument("ijk")
        powers = p.map("arith.mulf", x, x)
        top = p.reduce("arith.maximumf", "0xFF800000", powers, "ij")
        return p.reduce("arith.addf", "0.0", p.map("arith.subf", powers, top), "ij")

    check(
        "row scratch",
        "ijk",
        with_scratch,
        lambda x: (x * x - (x * x).max(2, keepdims=True, initial=0)).sum(2),
    )


def contractions():
    for equation in ["mk,kn->mn", "mk,nk->mn", "km,kn->nm", "bmk,kn->bmn"]:
        check_contraction(equation)
    for equation in ["mk,k->m", "k,kn->n", "k,k->", "m,n->mn"]:
        check_contraction(equation)
    for equation in ["mbk,nbk->bmn", "kml,lkn->mn", "mkb,knb->mnb", "mk,pkn->mpn"]:
        check_contraction(equation)
    check_contraction("mk,kn->mn", "f64")
    check_contraction("mk,nk->mn", "f16", "f32")
    check_contraction("mk,kn->mn", "i8", "i32")

    def dense(p):
        x, w, bias = p.argument("bmk"), p.argument("kn"), p.argument("n")
        y = p.map("arith.addf", p.contract(x, w, "bmn"), bias)
        return p.transpose(p.map("math.absf", y), "mbn")

    check(
        "epilogue",
        "bmkn",
        dense,
        lambda x, w, bias: abs(x @ w + bias).transpose(1, 0, 2),
    )

    def attention(p):
        q, k, v = p.argument("thd"), p.argument("shd"), p.argument("shd")
        return p.contract(p.softmax(p.contract(q, k, "hts"), "s"), v, "thd")

    check(
        "attention",
        "thds",
        attention,
        lambda q, k, v: einsum(
            "hts,shd->thd", softmax(einsum("thd,shd->hts", q, k), 2), v
        ),
        tolerance=1e-5,
    )


def computed_factors():
    """Each factor is scaled and shifted along its first dim, so that padding is not 0."""
    body = """%wide = arith.sitofp %x0 : i8 to f32
      %n = linalg.index 0 : index
      %i = arith.index_cast %n : index to i32
      %three = arith.constant 3 : i32
      %low = arith.andi %i, %three : i32
      %shift = arith.sitofp %low : i32 to f32
      %scaled = arith.mulf %wide, %x1 : f32
      %r = arith.addf %scaled, %shift : f32
      linalg.yield %r : f32"""

    def compute(x, scale):
        return (x.T * scale + np.arange(len(x)) % 4).T

    for equation in ["mk,kn->mn", "km,nk->mn", "bmk,bnk->bnm"]:
        factors, output = split(equation)

        def build(p, factors=factors, output=output):
            inputs = [[p.argument(x, "i8"), p.argument(x[0])] for x in factors]
            a, b = (p.generic(x, [p.empty(x[0].dims, "f32")], body)[0] for x in inputs)
            return p.contract(a, b, output)

        def reference(*x, equation=equation):
            return einsum(equation, compute(*x[:2]), compute(*x[2:]))

        check(f"computed {equation}", equation, build, reference)


def windows():
    """The rows of an image end inside, at and across the registers of a panel."""
    for layout, kernel_layout, stride in [
        ("nchw", "fchw", 1),
        ("nchw", "fchw", 2),
        ("nhwc", "hwcf", 1),
        ("nhwc", "fhwc", 2),
    ]:
        target = next(targets)
        function = capi.Function(
            f"""!t = tensor<?x?x?x?xf32>
            func.func @main(%image: !t, %kernel: !t, %start: !t) -> !t {{
              %r = linalg.conv_2d_{layout}_{kernel_layout} {{strides = dense<{stride}> : tensor<2xi64>}}
                  ins(%image, %kernel : !t, !t) outs(%start : !t) -> !t
              return %r : !t
            }}""",
            cpu=TARGETS[target],
        )
        taps, result = (
            kernel_layout.replace("h", "y").replace("w", "x"),
            layout.replace("c", "f"),
        )
        for _ in range(25):
            sizes = pick_sizes("cfhw", 1) | {d: choices.randint(1, 3) for d in "nyx"}
            sizes["h"] = min(sizes["h"], 9)
            reach = {d: (sizes[d] - 1) * stride + sizes[tap] for d, tap in ["hy", "wx"]}
            image, kernel, start = (
                make_input(Tensor("", dims, "f32", ""), known)
                for dims, known in [
                    (layout, sizes | reach),
                    (taps, sizes),
                    (result, sizes),
                ]
            )
            axes = layout.index("h"), layout.index("w")
            views = sliding_window_view(image, (sizes["y"], sizes["x"]), axes)
            views = views[
                tuple(slice(None, None, stride if d in "hw" else 1) for d in layout)
            ]
            np.testing.assert_array_equal(
                function(image, kernel, start, threads=3)[0],
                start + einsum(f"{layout}yx,{taps}->{result}", views, kernel),
                f"{layout} on {target} with {sizes}",
            )


def bands():
    def masked(p, scores, keep):
        body = """%least = arith.constant -1.0e30 : f32
          %r = arith.select %x1, %x0, %least : f32
          linalg.yield %r : f32"""
        return p.generic([scores, keep], [p.empty(scores.dims, "f32")], body)[0]

    def causal(p, scores):
        body = """%t = linalg.index 0 : index
          %s = linalg.index 1 : index
          %r = arith.cmpi ule, %s, %t : index
          linalg.yield %r : i1"""
        inputs = [p.argument("t"), p.argument("s")]
        return masked(p, scores, p.generic(inputs, [p.empty("ts", "i1")], body)[0])

    def is_causal(t, s):
        return np.tri(len(t), len(s), dtype=bool)

    def padded(p, scores):
        body = """%s = linalg.index 1 : index
          %c = arith.constant 20 : index
          %near = arith.cmpi ult, %s, %c : index
          %r = arith.andi %x0, %near : i1
          linalg.yield %r : i1"""
        keep = p.generic([p.argument("ts", "i1")], [p.empty("ts", "i1")], body)[0]
        return masked(p, scores, keep)

    for layouts, mask, is_kept in [
        ("htd,hsd,hsv,hts,htv", causal, is_causal),
        ("htd,sd,sv,hts,thv", causal, is_causal),
        ("dth,hds,hvs,sht,hvt", padded, lambda x: x & (np.arange(x.shape[1]) < 20)),
    ]:
        *dims, inner, outer = layouts.split(",")

        def build(p, dims=dims, inner=inner, outer=outer, mask=mask):
            q, k, v = map(p.argument, dims)
            weights = p.softmax(mask(p, p.contract(q, k, inner)), "s")
            # The values are made between the scores and their use.
            return p.contract(weights, p.map("arith.negf", v), outer)

        def reference(q, k, v, *rest, dims=dims, outer=outer, is_kept=is_kept):
            scores = einsum(f"{dims[0]},{dims[1]}->hts", q, k)
            weights = softmax(np.where(is_kept(*rest), scores, -1e30), 2)
            return einsum(f"hts,{dims[2]}->{outer}", weights, -v)

        check(f"fused attention {layouts}", "htsdv", build, reference, tolerance=1e-5)

    # A value that no row sees still spoils its column, since 0 * inf is NaN.
    p = Program()
    q, k, v = map(p.argument, ["td", "sd", "sv"])
    weights = p.softmax(causal(p, p.contract(q, k, "ts")), "s")
    function = p.compile(p.contract(weights, v, "tv"))
    q, k, v = (np.ones((n, 4), np.float32) for n in (30, 300, 300))
    k[200], v[299, 2] = np.nan, np.inf
    (got,) = function(q, k, v, q[:, 0].copy(), k[:, 0].copy())
    np.testing.assert_allclose(got, np.tile([1, 1, np.nan, 1], (30, 1)), 1e-6)


pointwise()
reductions()
tall_columns()
rows()
contractions()
computed_factors()
windows()
bands()
assert capi.count_forgotten_buffers() == 0
