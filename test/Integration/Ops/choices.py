# TARGETS: cpu cuda-emulated cuda
# RUN: %python %s
"""Random permutations and classes have their distributions; searches are NumPy's."""

import collections
import itertools

import numpy as np

from Support.programs import Program
from Support.targets import Function
from Support.tools import run

rng = np.random.default_rng(0)


def check_shares(draws, chances):
    """Each count is within 5 standard deviations, and nothing else is drawn."""
    counts = collections.Counter(map(tuple, draws.tolist()))
    assert set(counts) <= {key for key in chances if chances[key]}, counts
    for key, p in chances.items():
        deviation = np.sqrt(len(draws) * p * (1 - p))
        assert abs(counts[key] - len(draws) * p) <= 5 * deviation, (key, counts)


program = Program(dynamic=True)
size, seed = program.index(257), program.index(3)
program.expect("randperm", [size, seed], "seed ?", np.arange(257))
program.expect("randperm", [], "seed 3", np.arange(257, dtype="e"), dynamic=[False])
program.expect("randperm", [size], "seed 4", np.arange(257))
program.expect("randperm", [], "seed 3", np.arange(256, dtype="B"), dynamic=[False])
program.expect("randperm", [program.index(0)], "seed 3", np.arange(0))
orders = program.call()
for order, value in zip(orders, program.results, strict=True):
    np.testing.assert_array_equal(np.sort(order), value.array, strict=True)
assert (orders[0] == orders[1]).all() and (orders[0] != orders[2]).any()

program = Program()
program.argument(np.float32(0))
program.expect("randperm", [], "seed 1", np.arange(4))
text = run("named-opt", "--named-vmap=dim=B", input=program.text().encode())
(orders,) = Function(text)(np.zeros(1200, np.float32))
check_shares(orders, dict.fromkeys(itertools.permutations(range(4)), 1 / 24))

P = np.array([0, 1, 4, 0, 3, 0]) / 8
PAIRS = list(itertools.product(range(len(P)), repeat=2))
for dynamic, scale in [(False, np.float16(3)), (True, np.float64(1e308))]:
    program = Program(dynamic)
    # The greater weights have no finite sum.
    weights = (P * 2).astype(scale.dtype) * scale
    p = program.argument(np.tile(weights[:, None], 1000), "VN")
    operands, two = ([p, program.index(2)], "?") if dynamic else ([p], 2)
    for kind in ["replacement", ""]:
        clauses = f"over [V] samples {two} {kind} seed 5"
        program.expect("multinomial", operands, clauses, np.zeros((2, 1000), int))
    clauses = "over [V] samples 1 seed 6"
    program.expect("multinomial", [p], clauses, np.zeros((1, 1000), int))
    each, distinct, one = draws = program.call()
    check_shares(each.T, {(a, b): P[a] * P[b] for a, b in PAIRS})
    check_shares(
        distinct.T, {(a, b): (a != b) * P[a] * P[b] / (1 - P[a]) for a, b in PAIRS}
    )
    check_shares(one.T, {(a,): p for a, p in enumerate(P)})
    np.testing.assert_equal(program.call(optimize=False), draws)

# The least probabilities still come before those of 0.
program = Program()
p = program.argument([0, 1e-300, 1e300, 0, 1e-100])
program.expect("multinomial", [p], "over [0] samples 3 seed 0", [2, 4, 1])
program.check()

for dynamic in [False, True]:
    program = Program(dynamic)
    for points, length in [
        (np.array([-np.inf, -1, 0, 2, np.nan], np.float32), 9),
        (np.array([0, 5, 130, 255], np.uint8), 4),
        (np.arange(3), 0),
    ]:
        lines = np.sort(rng.choice(points, (3, length)))
        values = rng.choice(points, (3, 20))
        operands = [program.argument(lines.T.copy()), program.argument(values.T.copy())]
        for side, clauses in ("left", "over [0]"), ("right", "over [0] right"):
            expected = np.array(list(map(np.searchsorted, lines, values, [side] * 3)))
            program.expect("searchsorted", operands, clauses, expected.T)
    program.check()
