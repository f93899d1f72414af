"""Random programs that mix `named` ops with linalg, tensor, arith and TOSA.

Each name has its own size, so a value's shape tells its names. NumPy finds the shapes
and the values.
"""

import random

import numpy as np

from Support.programs import Program, Value, tensor_type

NAMES = {2: "A", 3: "B", 5: "C", 7: "D", 11: "E"}


def affine_map(loops, shape):
    dims = [", ".join(NAMES[size] for size in sizes) for sizes in (loops, shape)]
    return "affine_map<({}) -> ({})>".format(*dims)


def ins(*values):
    ssas, types = (", ".join(getattr(v, f) for v in values) for f in ("ssa", "type"))
    return f"{ssas} : {types}"


class MixedProgram(Program):
    def __init__(self, seed, steps=8):
        super().__init__()
        self.random = random.Random(seed)
        self.numbers = np.random.default_rng(seed)
        # The names of each value that has any, by its index in `lines`.
        self.expected = {}
        x = self.input(self.random.sample(list(NAMES), self.random.randint(2, 4)))
        for _ in range(steps):
            step = self.random.choice(
                [self.unary, self.binary, self.permute, self.reduce, self.contract]
            )
            x = step(x)
        self.results.append(x)

    def input(self, shape):
        array = self.numbers.uniform(-1, 1, shape).astype(np.float32)
        value = self.argument(array, [NAMES[size] for size in shape])
        return self.add(array, f"tensor.cast {ins(value)} to $")

    def add(self, array, *forms, named=True):
        """Adds one of `forms`, in which `$` is the type of the result."""
        array = np.asarray(array, np.float32)
        ssa, type = f"%v{len(self.lines)}", tensor_type(array.shape, "f32")
        if named:
            self.expected[len(self.lines)] = [NAMES.get(size) for size in array.shape]
        self.lines.append(f"{ssa} = {self.random.choice(forms).replace('$', type)}")
        return Value(ssa, type, array, self.lines[-1])

    def zeros(self, shape):
        return self.add(np.zeros(shape), "arith.constant dense<0.0> : $", named=False)

    def unary(self, x):
        out = self.zeros(x.array.shape)
        if self.random.random() < 0.3:
            axis = self.random.randrange(x.array.ndim)
            powers = np.exp(x.array)
            # No distribution is returned, since any dimension may be summed next.
            x = self.add(
                powers / powers.sum(axis, keepdims=True),
                f"linalg.softmax dimension({axis}) ins({ins(x)}) outs({ins(out)}) -> $",
            )
        return self.add(
            np.tanh(x.array),
            f"math.tanh {x.ssa} : $",
            f"tosa.tanh {x.ssa} : ($) -> $",
            f"named.tanh {x.ssa} : $ -> $",
            f"linalg.map {{ math.tanh }} ins({ins(x)}) outs({ins(out)})",
        )

    def binary(self, x):
        shape = x.array.shape
        out = self.zeros(shape)
        if self.random.random() < 0.5:
            y = self.input(shape)
            return self.add(
                x.array - y.array,
                f"arith.subf {x.ssa}, {y.ssa} : $",
                f"linalg.sub ins({ins(x, y)}) outs({ins(out)}) -> $",
            )
        y = self.input(shape[-1:])
        row = y.array.reshape([1] * (len(shape) - 1) + [-1])
        if row.ndim > 1:
            y = self.add(
                row,
                f"tensor.expand_shape {y.ssa} [{list(range(row.ndim))}] "
                f"output_shape {list(row.shape)} : {y.type} into $",
            )
        return self.add(
            x.array - row,
            f"tosa.sub {x.ssa}, {y.ssa} : ($, {y.type}) -> $",
            f"named.sub {ins(x, y)} -> $",
        )

    def permute(self, x):
        order = self.random.sample(range(x.array.ndim), x.array.ndim)
        array = x.array.transpose(order)
        out = self.zeros(array.shape)
        names = ", ".join(NAMES[size] for size in array.shape)
        return self.add(
            array,
            f"linalg.transpose ins({ins(x)}) outs({ins(out)}) permutation = {order}",
            f"tosa.transpose {x.ssa} {{perms = array<i32: {str(order)[1:-1]}>}} "
            f": ({x.type}) -> $",
            f"named.align_to {x.ssa} [{names}] : {x.type} -> $",
        )

    def reduce(self, x):
        if x.array.ndim == 1:
            return x
        axis = self.random.randrange(x.array.ndim)
        array, name = x.array.sum(axis), NAMES[x.array.shape[axis]]
        if self.random.random() < 0.6:
            return self.add(
                array,
                f"named.sum {x.ssa} over [{name}] : {x.type} -> $",
                f"linalg.reduce {{ arith.addf }} ins({ins(x)}) "
                f"outs({ins(self.zeros(array.shape))}) dimensions = [{axis}]",
            )
        kept = self.add(
            x.array.sum(axis, keepdims=True),
            f"tosa.reduce_sum {x.ssa} {{axis = {axis} : i32}} : ({x.type}) -> $",
            named=False,
        )
        shape, type = f"%shape{len(self.lines)}", f"!tosa.shape<{array.ndim}>"
        self.lines.append(
            f"{shape} = tosa.const_shape {{values = dense<{list(array.shape)}> "
            f": tensor<{array.ndim}xindex>}} : () -> {type}"
        )
        return self.add(
            array, f"tosa.reshape {kept.ssa}, {shape} : ({kept.type}, {type}) -> $"
        )

    def contract(self, x):
        summed = self.random.choice(x.array.shape)
        new = self.random.choice([size for size in NAMES if size not in x.array.shape])
        w = self.input(self.random.sample([summed, new], 2))
        loops = [*x.array.shape, new]
        kept = [size for size in loops if size != summed]
        self.random.shuffle(kept)
        shapes = x.array.shape, w.array.shape, kept
        maps = ", ".join(affine_map(loops, shape) for shape in shapes)
        return self.add(
            np.einsum(x.array, shapes[0], w.array, shapes[1], kept),
            f"linalg.contract indexing_maps = [{maps}] ins({ins(x, w)}) "
            f"outs({ins(self.zeros(kept))}) -> $",
        )
