"""Seeded random programs over named dimensions of awkward sizes."""

import random
from dataclasses import dataclass

import numpy as np

from Support.programs import Program, Value

# Around the widths of vectors and tiles.
SIZES = [
    1,
    1,
    1,
    2,
    3,
    5,
    6,
    7,
    8,
    9,
    13,
    15,
    16,
    17,
    31,
    32,
    33,
    63,
    65,
    100,
    129,
    257,
]
MAX_ELEMENTS = 200_000


@dataclass(frozen=True)
class Dim:
    name: str
    size: int
    dynamic: bool


@dataclass
class Tensor:
    value: Value
    dims: list
    # Whether every pipeline computes the same bits, so that comparing is stable.
    exact: bool

    @property
    def array(self):
        return self.value.array

    @property
    def wide(self):
        return self.array.astype(np.float64)


def spell(dims):
    return "[" + ", ".join(dim.name for dim in dims) + "]"


def count(dims):
    return int(np.prod([max(dim.size, 1) for dim in dims]))


class RandomProgram(Program):
    """Each name has one size in the whole program, so equal names always fit."""

    def __init__(self, seed):
        super().__init__()
        self.random, self.numbers = random.Random(seed), np.random.default_rng(seed)
        self.dtype = self.random.choice([np.float32] * 3 + [np.float64])
        self.dynamic_share = self.random.choice([0, 0.5, 1])
        self.has_empty = self.random.random() < 0.1
        self.names = 0
        self.tensors = [self.input(self.new_dims([], self.random.randint(1, 4)))]
        steps = [self.unary, self.binary, self.binary, self.reduce, self.normalize]
        steps += [self.contract, self.matmul, self.reorder, self.reshape, self.cut]
        steps += [self.compare, self.cut]
        for _ in range(self.random.randint(3, 9)):
            x = self.tensors[-1] if self.chance(0.8) else self.pick(self.tensors)
            self.tensors.append(self.bounded(self.pick(steps)(x)))
        kept = [t for t in self.tensors[1:-1] if self.chance(0.3)] + self.tensors[-1:]
        self.results += [tensor.value for tensor in kept]

    def tolerance(self, value):
        scale = np.abs(value.array).max(initial=1)
        return 2000 * np.finfo(self.dtype).eps * scale

    def chance(self, probability):
        return self.random.random() < probability

    def pick(self, choices):
        return self.random.choice(choices)

    def subset(self, dims, least=0):
        """In a random order."""
        return self.random.sample(dims, self.random.randint(least, len(dims)))

    def dim(self, size, dynamic):
        self.names += 1
        return Dim(f"d{self.names}", size, dynamic)

    def new_dims(self, beside, number):
        dims = []
        for _ in range(number):
            room = MAX_ELEMENTS // count([*beside, *dims])
            size = self.pick([size for size in SIZES if size <= room] or [1])
            size = 0 if self.has_empty and self.chance(0.3) else size
            dims.append(self.dim(size, self.chance(self.dynamic_share)))
        return dims

    def input(self, dims):
        # Multiples of 1/8, so that ties happen.
        array = self.numbers.integers(-12, 13, [dim.size for dim in dims]) / 8
        names, dynamic = [d.name for d in dims], [d.dynamic for d in dims]
        return Tensor(
            self.argument(array.astype(self.dtype), names, dynamic), dims, True
        )

    def emit(self, op, operands, clauses, array, dims, exact=False, dtype=None):
        array = np.asarray(array).astype(dtype or self.dtype)
        values = [operand.value for operand in operands]
        # A type may hide a size or claim one, unless the dimension is to broadcast.
        dynamic = [d.dynamic ^ (d.size != 1 and self.chance(0.15)) for d in dims]
        value = self.op(op, values, clauses, array, dynamic=dynamic)
        return Tensor(value, dims, exact and all(x.exact for x in operands))

    def bounded(self, x):
        """Scales large values down, so that errors stay comparable."""
        largest = np.abs(x.array).max(initial=0)
        if largest <= 4:
            return x
        factor = 2.0 ** -int(np.log2(largest))
        scale = self.emit("full", [], f"{factor:.17e}", factor, [], exact=True)
        return self.emit("mul", [x, scale], "", x.wide * factor, x.dims, exact=True)

    def extent(self, number, operands):
        """Spells `number` as itself, or as a `?` with one more of `operands`."""
        if self.chance(0.5):
            return number
        value = self.pick([self.index, self.constant])(number)
        operands.append(Tensor(value, [], exact=True))
        return "?"

    def unary(self, x):
        functions = {
            "tanh": np.tanh,
            "exp": np.exp,
            "sin": np.sin,
            "sigmoid": lambda v: 1 / (1 + np.exp(-v)),
            "neg": np.negative,
            "abs": np.abs,
            "relu": lambda v: np.maximum(v, 0),
        }
        op = self.pick(list(functions))
        exact = op in ("neg", "abs", "relu")
        return self.emit(op, [x], "", functions[op](x.wide), x.dims, exact)

    def partner(self, x):
        """An earlier tensor or a new input, aligned to broadcast against `x`."""
        fitting = [t for t in self.tensors if set(t.dims) <= set(x.dims)]
        reuse = fitting and self.chance(0.6)
        y = self.pick(fitting) if reuse else self.input(self.subset(x.dims))
        return (
            y
            if y.dims == x.dims[len(x.dims) - len(y.dims) :]
            else self.align(y, x.dims)
        )

    def align(self, x, order):
        array = x.array.transpose([x.dims.index(d) for d in order if d in x.dims])
        dims = [d if d in x.dims else Dim(d.name, 1, False) for d in order]
        array = array.reshape([d.size for d in dims])
        return self.emit("align_to", [x], spell(order), array, dims, exact=True)

    def binary(self, x):
        functions = {"add": np.add, "sub": np.subtract, "mul": np.multiply}
        functions["maximum"] = np.maximum
        op = self.pick(list(functions))
        a, b = self.random.sample([x, self.partner(x)], 2)
        values = functions[op](a.wide, b.wide)
        return self.emit(op, [a, b], "", values, x.dims, exact=op == "maximum")

    def compare(self, x):
        a = x if x.exact else self.input(x.dims)
        b, y = self.input(x.dims[1:]), self.partner(x)
        mask = self.emit("lt", [a, b], "", a.array < b.array, x.dims, True, bool)
        values = np.where(mask.array, x.array, y.array)
        return self.emit("where", [mask, x, y], "", values, x.dims, exact=True)

    def reduce(self, x):
        over = self.subset(x.dims, min(1, len(x.dims)))
        axes = tuple(x.dims.index(dim) for dim in over)
        functions = {"sum": np.sum}
        if all(dim.size for dim in over):
            functions |= {"mean": np.mean, "max": np.max, "min": np.min, "var": np.var}
            functions["logsumexp"] = lambda v, *a, **k: np.log(np.exp(v).sum(*a, **k))
        op, keep = self.pick(list(functions)), self.chance(0.4)
        clauses = (
            f"over {spell(over)}{' keepdim' * keep}{' correction 0' * (op == 'var')}"
        )
        values = functions[op](x.wide, axes, keepdims=keep)
        if not keep:
            return self.emit(
                op, [x], clauses, values, [d for d in x.dims if d not in over]
            )
        dims = [Dim(d.name, 1, False) if d in over else d for d in x.dims]
        statistic = self.emit(op, [x], clauses, values, dims)
        return self.emit("sub", [x, statistic], "", x.wide - statistic.wide, x.dims)

    def normalize(self, x):
        if not x.dims:
            return self.unary(x)
        dim = self.pick([*x.dims, x.dims[-1]])
        axis, op = x.dims.index(dim), self.pick(["softmax", "log_softmax", "cumsum"])
        shares = np.exp(x.wide) / np.exp(x.wide).sum(axis, keepdims=True)
        values = {"softmax": shares, "log_softmax": np.log(shares)}
        values["cumsum"] = x.wide.cumsum(axis)
        return self.emit(op, [x], f"over [{dim.name}]", values[op], x.dims)

    def contract(self, x):
        shared = self.subset(x.dims, min(1, len(x.dims)))
        over = self.subset(shared, min(1, len(shared)))
        extra = self.new_dims(x.dims[:1] + shared, self.random.randint(0, 2))
        if count(x.dims + extra) > 50 * MAX_ELEMENTS:
            extra = []
        y = self.input(self.subset(shared + extra, len(shared + extra)))
        a, b = self.random.sample([x, y], 2)
        every = list(dict.fromkeys(a.dims + b.dims))
        dims = [dim for dim in every if dim not in over]
        if count(dims) > MAX_ELEMENTS or len(dims) > 5:
            return self.unary(x)
        left, right, out = (
            [every.index(d) for d in ds] for ds in (a.dims, b.dims, dims)
        )
        values = np.einsum(a.wide, left, b.wide, right, out)
        return self.emit("contract", [a, b], f"over {spell(over)}", values, dims)

    def matmul(self, x):
        if not x.dims:
            return self.unary(x)
        columns = self.new_dims(x.dims[:-1], self.random.randint(0, 1))
        batch = x.dims[-3:-2] if columns and self.chance(0.5) else []
        w = self.input([*batch, x.dims[-1], *columns])
        dims = x.dims[:-1] + columns
        if columns and self.chance(0.5):
            bias = self.input(columns)
            return self.emit(
                "addmm", [bias, x, w], "", x.wide @ w.wide + bias.wide, dims
            )
        return self.emit("matmul", [x, w], "", x.wide @ w.wide, dims)

    def reorder(self, x):
        return self.align(x, self.subset(x.dims, len(x.dims)))

    def replace(self, op, operands, clauses, array, start, stop, new):
        """An op that puts `new` in place of some dimensions of its first operand."""
        dims = operands[0].dims[:start] + new + operands[0].dims[stop:]
        array = array.reshape([dim.size for dim in dims])
        return self.emit(op, operands, clauses, array, dims, exact=True)

    def reshape(self, x):
        if not x.dims:
            return self.unary(x)
        at = self.random.randrange(len(x.dims))
        dim, merged = x.dims[at], x.dims[at : at + 2]
        if len(merged) == 2 and self.chance(0.5):
            new = self.dim(dim.size * merged[1].size, dim.dynamic or merged[1].dynamic)
            clauses = f"{spell(merged)} into {new.name}"
            return self.replace("flatten", [x], clauses, x.array, at, at + 2, [new])
        factor = self.pick([f for f in range(1, 9) if dim.size % f == 0])
        new = [self.dim(factor, False), self.dim(dim.size // factor, dim.dynamic)]
        self.random.shuffle(new)
        sizes = ", ".join(f"{d.name} = {-1 if d.dynamic else d.size}" for d in new)
        clauses = f"{dim.name} into [{sizes}]"
        return self.replace("unflatten", [x], clauses, x.array, at, at + 1, new)

    def cut(self, x):
        if not x.dims:
            return self.unary(x)
        at = self.random.randrange(len(x.dims))
        dim, op = x.dims[at], self.pick(["slice", "cat", "select"])
        operands = [x]
        if op == "select" and dim.size:
            index = self.random.randrange(-dim.size, dim.size)
            clauses = f"{dim.name} at {self.extent(index, operands)}"
            array = x.array.take(index, at)
            return self.replace(op, operands, clauses, array, at, at + 1, [])
        if op == "cat":
            operands.append(self.unary(x))
            clauses = f"over [{dim.name}]"
            array = np.concatenate([operand.array for operand in operands], at)
        else:
            start = self.pick([0, self.random.randint(0, dim.size)])
            stop, step = self.random.randint(start, dim.size + 2), self.pick([1, 1, 3])
            bounds = [self.extent(bound, operands) for bound in (start, stop)]
            op = "slice"
            clauses = f"{dim.name} from {bounds[0]} to {bounds[1]} step {step}"
            array = x.array.take(np.arange(dim.size)[start:stop:step], at)
        resized = Dim(dim.name, array.shape[at], dim.dynamic)
        y = self.replace(op, operands, clauses, array, at, at + 1, [resized])
        new = self.dim(resized.size, dim.dynamic)
        clauses = f"[{dim.name} -> {new.name}]"
        return self.replace("rename", [y], clauses, array, at, at + 1, [new])
