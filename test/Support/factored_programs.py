"""Random programs of merges, splits, transposes and products, in three dialects.

A program is computed twice. NumPy runs its positional ops one by one, and
`einsum` computes what it is meant to do from letters, one for each factor. It is
correct if the two agree, whatever the checker says.
"""

import dataclasses
import itertools
import math
import random
import string

import numpy as np

DIALECTS = ["stablehlo", "linalg", "tosa"]
# The two dims that a planted mistake swaps. They last until the end.
PAIR = "ab"
FLAG = "tensor<i1>"


@dataclasses.dataclass
class Value:
    ssa: str
    dims: list[str]  # The letters of each dim, major first.
    array: np.ndarray  # What the ops compute.
    meant: np.ndarray  # What einsum computes, with the letters in sorted order.

    @property
    def letters(self):
        return "".join(self.dims)

    @property
    def subscripts(self):
        return "".join(sorted(self.letters))

    @property
    def type(self):
        return type_of(self.array)

    def is_as_meant(self):
        meant = np.einsum(f"{self.subscripts}->{self.letters}", self.meant)
        return np.allclose(self.array.ravel(), meant.ravel())


def type_of(array):
    return "tensor<" + "".join(f"{size}x" for size in array.shape) + "f32>"


def ends(dims):
    return list(itertools.accumulate(map(len, dims)))


def cut(letters, places):
    return [letters[a:b] for a, b in itertools.pairwise([0, *sorted(places)])]


def reassociation(coarse, fine):
    places = [0] + [ends(fine).index(end) + 1 for end in ends(coarse)]
    return [list(range(a, b)) for a, b in itertools.pairwise(places)]


class FactoredProgram:
    """With `swap`, one transpose exchanges two named dims of equal size."""

    def __init__(self, seed, swap=False, named=True, steps=5):
        self.random = random.Random(seed)
        self.values = np.random.default_rng(seed)
        self.dialect = DIALECTS[seed % len(DIALECTS)]
        self.named = named
        self.counter = itertools.count()
        self.arguments, self.lines, self.functions = [], [], []
        common = self.random.choice([2, 3])
        self.sizes = {
            letter: self.random.choice([common, common, 2, 3])
            for letter in string.ascii_lowercase
        }
        self.sizes["a"] = self.sizes["b"] = common
        # `cd` comes in as one dim, like the features that attention splits.
        self.unused = iter(string.ascii_lowercase[5:])

        value = self.input("abcde")
        planted = self.random.randrange(steps)
        kinds = [self.move, self.add, self.project, self.batched, self.call, self.loop]
        for step in range(steps):
            self.swap_is_due = swap and step == planted
            value = self.random.choice(kinds)(value)
            if self.swap_is_due:
                value = self.move(value)
        value = self.add(value)
        self.is_correct = value.is_as_meant()
        self.functions.append(self.function("@main", self.arguments, value))
        self.text = "\n".join(self.functions) + "\n"

    def function(self, title, arguments, result):
        return "\n".join(
            [
                f"func.func {title}({', '.join(arguments)}) -> {result.type} {{",
                *self.lines,
                f"return {result.ssa} : {result.type}\n}}",
            ]
        )

    def fresh(self):
        return f"%v{next(self.counter)}"

    def emit(self, text):
        ssa = self.fresh()
        self.lines.append(f"{ssa} = {text}")
        return ssa

    def generic(self, op, operands, array, attributes=""):
        names = ", ".join(operand.ssa for operand in operands)
        types = ", ".join(operand.type for operand in operands)
        return self.emit(
            f'"{op}"({names}) {{{attributes}}} : ({types}) -> {type_of(array)}'
        )

    def outs(self, array):
        empty = self.emit(f"tensor.empty() : {type_of(array)}")
        return f"outs({empty} : {type_of(array)})"

    def shape(self, dims):
        return [math.prod(self.sizes[letter] for letter in dim) for dim in dims]

    def shuffled(self, items):
        return self.random.sample(list(items), len(items))

    def argument(self, dims, names=None):
        letters = "".join(dims)
        array = self.values.normal(size=self.shape(letters))
        meant = np.einsum(f"{letters}->{''.join(sorted(letters))}", array)
        value = Value(self.fresh(), dims, array.reshape(self.shape(dims)), meant)
        given = f" {{named.dims = #named.dims<{names}>}}" * bool(names and self.named)
        self.arguments.append(f"{value.ssa}: {value.type}{given}")
        return value

    def input(self, letters):
        """An argument with names, in any order. Half of `cd` has no name."""
        dims = list(letters)
        if "c" in dims and "d" in dims:
            dims = [dim for dim in dims if dim not in "cd"] + ["cd"]
        dims = self.shuffled(dims)
        names = ["*" if dim in ("c", "d") else dim.upper() for dim in dims]
        return self.argument(dims, ", ".join(names))

    def reshape(self, value, dims):
        assert "".join(dims) == value.letters
        if dims == value.dims:
            return value
        array = value.array.reshape(self.shape(dims))
        shape, types = list(array.shape), f"{value.type} into {type_of(array)}"
        if self.dialect == "stablehlo":
            ssa = self.generic("stablehlo.reshape", [value], array)
        elif self.dialect == "tosa":
            kind = f"!tosa.shape<{len(shape)}>"
            sizes = self.emit(
                f"tosa.const_shape {{values = dense<{shape}> : "
                f"tensor<{len(shape)}xindex>}} : () -> {kind}"
            )
            ssa = self.emit(
                f"tosa.reshape {value.ssa}, {sizes} : "
                f"({value.type}, {kind}) -> {type_of(array)}"
            )
        elif set(ends(dims)) < set(ends(value.dims)):
            groups = reassociation(dims, value.dims)
            ssa = self.emit(f"tensor.collapse_shape {value.ssa} {groups} : {types}")
        elif set(ends(dims)) > set(ends(value.dims)):
            groups = reassociation(value.dims, dims)
            ssa = self.emit(
                f"tensor.expand_shape {value.ssa} {groups} output_shape {shape} : {types}"
            )
        else:
            between = set(ends(dims)) | set(ends(value.dims))
            between = self.random.choice([between, {len(value.letters)}])
            return self.reshape(self.reshape(value, cut(value.letters, between)), dims)
        return Value(ssa, dims, array, value.meant)

    def transpose(self, value, dims):
        order = [value.dims.index(dim) for dim in dims]
        if self.swap_is_due and all(letter in dims for letter in PAIR):
            self.swap_is_due = False
            i, j = map(dims.index, PAIR)
            order[i], order[j] = order[j], order[i]
        array, listed = value.array.transpose(order), str(order)[1:-1]
        if self.dialect == "linalg":
            ssa = self.emit(
                f"linalg.transpose ins({value.ssa} : {value.type}) {self.outs(array)} "
                f"permutation = {order}"
            )
        else:
            key = "perms = array<i32"
            if self.dialect == "stablehlo":
                key = "permutation = array<i64"
            op = f"{self.dialect}.transpose"
            ssa = self.generic(op, [value], array, f"{key}: {listed}>")
        return Value(ssa, dims, array, value.meant)

    def group(self, letters):
        places = [i for i in range(1, len(letters)) if self.random.random() < 0.6]
        return cut(letters, [*places, len(letters)])

    def arrange(self, value, dims):
        """Splits no more than it must, transposes and merges."""
        wanted, letters = "".join(dims), value.letters
        places = {
            i
            for i in range(1, len(letters))
            if letters[i - 1 : i + 1] not in wanted
            or (self.swap_is_due and set(letters[i - 1 : i + 1]) & set(PAIR))
        }
        value = self.reshape(value, cut(letters, places | set(ends(value.dims))))
        order = sorted(value.dims, key=wanted.index)
        return self.reshape(self.transpose(value, order), dims)

    def move(self, value):
        return self.arrange(value, self.group("".join(self.shuffled(value.letters))))

    def add(self, value):
        other = self.input(value.letters)
        if self.random.random() < 0.5:
            value = self.arrange(value, other.dims)
        else:
            other = self.arrange(self.move(other), value.dims)
        x, y = self.shuffled([value, other])
        array = x.array + y.array
        if self.dialect == "linalg":
            ssa = self.emit(
                f"linalg.add ins({x.ssa}, {y.ssa} : {x.type}, {y.type}) "
                f"{self.outs(array)} -> {x.type}"
            )
        else:
            ssa = self.generic(f"{self.dialect}.add", [x, y], array)
        return Value(ssa, x.dims, array, x.meant + y.meant)

    def product(self, value, batched):
        """Sums over some factors, with a weight that has names only if `batched`."""
        free = [letter for letter in value.letters if letter not in PAIR]
        summed = "".join(self.shuffled(free)[: self.random.randint(1, 2)])
        rest = "".join(self.shuffled([x for x in value.letters if x not in summed]))
        split = self.random.randrange(1, len(rest)) if batched else 0
        batch, rows = rest[:split], rest[split:]
        columns = "".join(next(self.unused) for _ in summed)
        # TOSA's product always has a batch dim, of size 1 if it has no letters.
        lead = [batch] if batch or self.dialect == "tosa" else []
        x = self.arrange(value, [*lead, rows, summed])
        dims = [*lead, summed, columns]
        y = self.input("".join(dims)) if batched else self.argument(dims)
        y = self.arrange(y, dims) if batched else y
        array, n = x.array @ y.array, len(lead)
        if self.dialect == "stablehlo":
            numbers = (
                "lhs_batching_dimensions = [0], rhs_batching_dimensions = [0], " * n
            )
            numbers += f"lhs_contracting_dimensions = [{n + 1}], "
            numbers += f"rhs_contracting_dimensions = [{n}]"
            numbers = f"dot_dimension_numbers = #stablehlo.dot<{numbers}>"
            ssa = self.generic("stablehlo.dot_general", [x, y], array, numbers)
        elif self.dialect == "tosa":
            point = "tensor<1xf32>"
            zero = self.emit(
                f'"tosa.const"() {{values = dense<0.0> : {point}}} : () -> {point}'
            )
            zero = Value(zero, [""], np.zeros(1), np.zeros(()))
            ssa = self.generic("tosa.matmul", [x, y, zero, zero], array)
        else:
            zeros = self.emit(f"arith.constant dense<0.0> : {type_of(array)}")
            ssa = self.emit(
                f"linalg.{'batch_' * n}matmul ins({x.ssa}, {y.ssa} : {x.type}, {y.type}) "
                f"outs({zeros} : {type_of(array)}) -> {type_of(array)}"
            )
        kept = "".join(sorted(rest + columns))
        meant = np.einsum(f"{x.subscripts},{y.subscripts}->{kept}", x.meant, y.meant)
        return Value(ssa, [*lead, rows, columns], array, meant)

    def project(self, value):
        result = self.product(value, batched=False)
        return self.reshape(result, [dim for dim in result.dims if dim])

    def batched(self, value):
        return self.product(value, batched=True)

    def call(self, value):
        outer, self.lines = self.lines, []
        inner = dataclasses.replace(value, ssa=self.fresh())
        result = self.random.choice([self.move, self.loop])(inner)
        name = f"@f{len(self.functions)}"
        taken = [f"{inner.ssa}: {inner.type}"]
        self.functions.append(self.function(f"private {name}", taken, result))
        self.lines = outer
        ssa = self.emit(
            f"func.call {name}({value.ssa}) : ({value.type}) -> {result.type}"
        )
        return dataclasses.replace(result, ssa=ssa)

    def loop(self, value):
        """One trip, which moves the factors about and puts them back."""
        state, ssa, type = self.fresh(), self.fresh(), value.type
        if self.dialect == "linalg":
            zero, one = (self.emit(f"arith.constant {n} : index") for n in (0, 1))
            self.lines.append(
                f"{ssa} = scf.for {self.fresh()} = {zero} to {one} step {one} "
                f"iter_args({state} = {value.ssa}) -> {type} {{"
            )
            end = f"scf.yield $ : {type}\n}}"
        else:
            op, back = "stablehlo.while", "stablehlo.return"
            if self.dialect == "tosa":
                op, back = "tosa.while_loop", "tosa.yield"
            yes, no = (
                self.emit(f"arith.constant dense<{flag}> : {FLAG}")
                for flag in ("true", "false")
            )
            again, types = self.fresh(), f"({type}, {FLAG})"
            block = f"^bb0({state}: {type}, {again}: {FLAG}):"
            self.lines += [
                f'{ssa}, {self.fresh()} = "{op}"({value.ssa}, {yes}) ({{\n{block}',
                f'"{back}"({again}) : ({FLAG}) -> ()\n}}, {{\n{block}',
            ]
            end = f'"{back}"($, {no}) : {types} -> ()\n}}) : {types} -> {types}'
        result = self.arrange(
            self.move(dataclasses.replace(value, ssa=state)), value.dims
        )
        self.lines.append(end.replace("$", result.ssa))
        return dataclasses.replace(result, ssa=ssa)
