# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Reading and adding at index tensors against NumPy, and indices out of range."""

import numpy as np

from Support import capi
from Support.programs import Program
from Support.targets import Function

rng = np.random.default_rng(0)


class Lookups(Program):
    def __init__(self, dtype, dynamic, **sizes):
        super().__init__(dynamic)
        self.dtype = dtype
        self.sizes = {"B": 2, "T": 5, "V": 7, "E": 19, "P": 11} | sizes

    def tensor(self, names):
        """Small integers, so that every order of summing is exact."""
        values = rng.integers(0, 3, [self.sizes[name] for name in names])
        return self.argument(values.astype(self.dtype), names)

    def indices(self, names, wraps=False):
        size, shape = self.sizes["V"], [self.sizes[name] for name in names]
        return self.argument(rng.integers(-size * wraps, size, shape), names)

    def take(self, op, names, index, wraps=False):
        x, i = self.tensor(names), self.indices(index, wraps)
        where = i.array.reshape(-1) if op == "index_select" else i.array
        expected = x.array.take(where, names.index("V"))
        self.expect(op, [x, i], "over [V]" + " wrap" * wraps, expected)

    def gather(self, names):
        x, i = self.tensor(names), self.indices(names.replace("V", "P"))
        expected = np.take_along_axis(x.array, i.array, names.index("V"))
        self.expect("gather", [x, i], "over [V]", expected)

    def add(self, op, names, index):
        x, i = self.tensor(names), self.indices(index)
        source = self.tensor(names.replace("V", "P"))
        places = list(np.indices(source.array.shape))
        axis = names.index("V")
        places[axis] = i.array if op == "scatter_add" else i.array.flat[places[axis]]
        expected = x.array.copy()
        np.add.at(expected, tuple(places), source.array)
        self.expect(op, [x, i, source], "over [V]", expected)

    def one_hot(self, names):
        i, size = self.indices(names), self.sizes["V"]
        operands, given = ([i, self.index(size)], "?") if self.dynamic else ([i], size)
        expected = np.eye(size, dtype=np.int64)[i.array]
        self.expect("one_hot", operands, f"classes {given} into V", expected)


for dynamic in [False, True]:
    program = Lookups(np.float32, dynamic)
    program.take("lookup", "VE", "BT")
    program.take("lookup", "BVE", "T", wraps=True)
    program.take("lookup", "V", "", wraps=True)
    program.take("index_select", "EV", "P")
    program.take("index_select", "VE", "")
    program.gather("BVE")
    x, i = program.tensor("BVET"), program.indices("TB")
    expected = np.take_along_axis(x.array, i.array.T[:, None, None], 1)[:, 0]
    program.expect("gather", [x, i], "over [V]", expected)
    program.add("scatter_add", "BVE", "BPE")
    program.add("index_add", "VE", "P")
    program.one_hot("BT")
    program.check(ulps=0)

for element, dynamic, sizes in [
    (np.float16, False, {"B": 1, "V": 1}),
    (np.bool_, False, {}),
    # Enough to be cut into parts, of which the last is short.
    (np.uint8, True, {"P": 1031}),
    (np.float64, True, {"P": 0}),
    (np.int32, False, {"P": 0}),
]:
    program = Lookups(element, dynamic, **sizes)
    program.gather("BV")
    program.add("scatter_add", "V", "P")
    program.add("index_add", "BV", "P")
    program.check(ulps=0)

# A kernel may overwrite an operand that it reads last, but not its own table.
program = Lookups(np.int64, True, P=1)
i = program.indices("V")
flipped = program.op("cumsum", [i], "over [V]", i.array.cumsum())
size = program.argument(np.int64(7))
i = program.op("remainder", [flipped, size], "", flipped.array % 7)
program.expect("gather", [i, i], "over [V]", i.array[i.array])
program.add("index_add", "VE", "")
program.check(ulps=0)

# Sums that round are the same on any number of threads.
program = Lookups(np.float32, True, P=5000)
source = program.argument(rng.normal(size=5000).astype(np.float32), "P")
x, i = program.tensor("V"), program.indices("P")
expected = (x.array + np.bincount(i.array, source.array, 7)).astype(np.float32)
program.expect("index_add", [x, i, source], "over [V]", expected)
first, second = [program.call(threads)[0] for threads in (1, 3)]
assert first.tobytes() == second.tobytes()
np.testing.assert_allclose(first, expected, atol=1e-4)


def check_refusals(add_op, least=0):
    """`add_op` gives a program one op, whose index is its only i64 tensor."""
    program = Lookups(np.float32, True)
    add_op(program)
    arrays = [value.array for value in program.arguments]
    index = next(array for array in arrays if array.dtype == np.int64)
    for optimize in (True, False):
        function = Function(program.text(), optimize=optimize)
        for wrong in [7, least - 1, 2**32, 2**63 - 1, -(2**63)]:
            index.flat[-1] = wrong
            try:
                function(*arrays)
            except capi.Error as error:
                bound = 7 if wrong > 0 else least
                assert "index out of range for dimension 'V'" in str(error), error
                assert f"({wrong} vs {bound})" in str(error), error
            else:
                raise AssertionError((program.text(), wrong))


check_refusals(lambda program: program.take("lookup", "VE", "BT", True), least=-7)
check_refusals(lambda program: program.take("index_select", "EV", ""))
check_refusals(lambda program: program.gather("BV"))
check_refusals(lambda program: program.add("scatter_add", "BV", "BP"))
check_refusals(lambda program: program.one_hot("T"))
