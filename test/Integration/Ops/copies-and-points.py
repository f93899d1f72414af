# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Repeating, padding by edges, and reading and writing points, against NumPy."""

import numpy as np

from Support.programs import Program

rng = np.random.default_rng(0)


class Copies(Program):
    def __init__(self, dtype, dynamic, **sizes):
        super().__init__(dynamic)
        self.dtype = dtype
        self.sizes = {"B": 2, "H": 5, "W": 7, "P": 11, "S": 2, "U": 1} | sizes

    def tensor(self, names):
        """Small integers, so that every order of summing is exact."""
        values = rng.integers(0, 9, [self.sizes[name] for name in names])
        return self.argument(values.astype(self.dtype), names)

    def indices(self, names, into, wraps=False):
        size, shape = self.sizes[into], [self.sizes[name] for name in names]
        return self.argument(rng.integers(-size * wraps, size, shape), names)

    def extents(self, *numbers):
        """Their operands, and their text."""
        if self.dynamic:
            return list(map(self.index, numbers)), ["?"] * len(numbers)
        return [], numbers

    def repeat(self, count):
        x, (given, (n,)) = self.tensor("BHW"), self.extents(count)
        clauses = f"over [W, B] by [{n}, 2]"
        self.expect("repeat", [x, *given], clauses, np.tile(x.array, (2, 1, count)))
        expected = x.array.repeat(count, 2).repeat(2, 0)
        self.expect("repeat_interleave", [x, *given], clauses, expected)

    def slice_scatter(self, start, step):
        x, source, (given, (n,)) = (
            self.tensor("BW"),
            self.tensor("BS"),
            self.extents(start),
        )
        expected = x.array.copy()
        expected[:, start::step][:, : self.sizes["S"]] = source.array
        clauses = f"W from {n} step {step}"
        self.expect("slice_scatter", [x, source, *given], clauses, expected)

    def pad(self, mode, numpy_mode, before):
        x, (given, (n,)) = self.tensor("HBW"), self.extents(before)
        expected = np.pad(x.array[1:], [(0, 0), (0, 0), (before, 2)], numpy_mode)
        clauses = f'over [W, H] before [{n}, -1] after [2, 0] mode "{mode}"'
        self.expect("pad_edges", [x, *given], clauses, expected)

    def scatter(self, names):
        written = names.replace("W", "P")
        x, i, source = (
            self.tensor(names),
            self.indices(written, "W"),
            self.tensor(written),
        )
        expected, axis = x.array.copy(), names.index("W")
        for at in np.ndindex(source.array.shape):
            expected[*at[:axis], i.array[at], *at[axis + 1 :]] = source.array[at]
        self.expect("scatter", [x, i, source], "over [W]", expected)

    def points(self):
        x = self.tensor("HBW")
        i, j = self.indices("SP", "W", wraps=True), self.indices("P", "H", wraps=True)
        expected = x.array[j.array, :, i.array].transpose(2, 0, 1)
        self.expect("index", [x, i, j], "over [W, H]", expected)
        source = self.tensor("SP")
        replaced, added = x.array.copy(), x.array.copy()
        for at in np.ndindex(source.array.shape):
            replaced[j.array[at[1]], :, i.array[at]] = source.array[at]
            added[j.array[at[1]], :, i.array[at]] += source.array[at]
        self.expect("index_put", [x, source, i, j], "over [W, H]", replaced)
        self.expect("index_put", [x, source, i, j], "over [W, H] accumulate", added)


for dynamic in [False, True]:
    program = Copies(np.float32, dynamic)
    program.repeat(3)
    program.repeat(0)
    program.slice_scatter(5, 1)
    program.slice_scatter(1, 5)
    program.pad("reflect", "reflect", 6)
    program.pad("replicate", "edge", 9)
    program.pad("circular", "wrap", 7)
    program.scatter("BWH")
    program.points()
    program.check(ulps=0)

for element, dynamic, sizes in [
    (np.float16, False, {"B": 1}),
    (np.bool_, False, {}),
    # Enough to be cut into parts, of which the last is short.
    (np.uint8, True, {"P": 1031}),
    (np.float64, True, {"P": 0, "S": 0}),
    (np.int32, False, {"P": 0, "S": 0}),
]:
    program = Copies(element, dynamic, **sizes)
    program.slice_scatter(2, 3)
    program.scatter("BW")
    program.points()
    program.check(ulps=0)

# An index is checked against its own dimension, and not only as part of a point.
for name, wrong, says in [
    ("index", 7, "(7 vs 7)"),
    ("index", -(2**63), f"({-(2**63)} vs -7)"),
    ("index_put", -8, "(-8 vs -7)"),
    ("scatter", -1, "(-1 vs 0)"),
    ("scatter", 2**32, f"({2**32} vs 7)"),
]:
    program = Copies(np.float32, True)
    x, names = program.tensor("BW"), "BP" if name == "scatter" else "P"
    i, source = program.indices(names, "W"), program.tensor(names)
    i.array.flat[-1] = wrong
    if name == "scatter":
        program.expect(name, [x, i, source], "over [W]", x.array)
    else:
        operands = [x, source] if name == "index_put" else [x]
        operands += [program.argument(np.zeros(11, int), "P"), i]
        like = source if name == "index" else x
        program.expect(name, operands, "over [B, W]", like.array)
    message = program.run(status=1)
    assert (
        f"'named.{name}' op has an index out of range for dimension 'W'" in message
    ), message
    assert says in message, message
