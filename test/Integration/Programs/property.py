# TARGETS: cpu cuda-emulated cuda
# RUN: env NAMED_GUARD_PAGES=after %python %s 0 60
"""Random programs give the same values on the fast path, in plain loops and in NumPy.

Arguments: the first seed, and the one after the last.
"""

import sys

from Support.programs import compare
from Support.random_programs import RandomProgram

for seed in range(int(sys.argv[1]), int(sys.argv[2])):
    program = RandomProgram(seed)
    try:
        plain = program.call(optimize=False)
        # On a GPU of few multiprocessors, small inputs get the kernels of large ones.
        fast = program.call(multiprocessors=seed % 3)
        for value, reference, got in zip(program.results, plain, fast, strict=True):
            tolerance = program.tolerance(value)
            compare(reference, value.array, 0, tolerance, ("plain", value.source))
            compare(got, reference, 0, tolerance, ("fast", value.source))
    except AssertionError:
        print(f"seed {seed}:\n{program.text()}", file=sys.stderr)
        raise
