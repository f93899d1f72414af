"""Records values of the special functions, which mpmath computes to 60 digits.

    python utils/record/special_functions.py 12 \\
        > test/Integration/Ops/Inputs/special-functions.jsonl

The number is how many random points each range gets. A line has the op, its clauses,
its operands and the result. Half of the points are also f32 values.
"""

import json
import math
import random
import struct
import sys
from collections.abc import Callable
from typing import Any

import mpmath

Draw = Callable[[], float]

mpmath.mp.dps = 60
rng = random.Random(0)
COUNT = int(sys.argv[1])


def between(low: float, high: float) -> Draw:
    return lambda: rng.uniform(low, high)


def decades(low: float, high: float, sign: int = 1) -> Draw:
    return lambda: sign * 10 ** rng.uniform(low, high)


def near(*centres: float) -> Draw:
    return lambda: rng.choice(centres) + decades(-15, -1, rng.choice([-1, 1]))()


def narrow(x: float) -> float:
    is_held = 1e-37 < abs(x) < 1e38
    return float(struct.unpack("f", struct.pack("f", x))[0]) if is_held else x


def record(
    op: str, clauses: str, exact: Callable[..., Any], draw: Callable[[], list[float]]
) -> None:
    for index in range(COUNT):
        point = [narrow(x) if index % 2 else x for x in draw()]
        if not (op.endswith("gamma") and point[0] <= 0 and point[0].is_integer()):
            value = float(exact(*map(mpmath.mpf, point)))
            print(json.dumps([op, clauses, point, value]))


def record_unary(
    op: str, clauses: str, exact: Callable[[Any], Any], ranges: list[Draw]
) -> None:
    def record_range(draw: Draw) -> None:
        record(op, clauses, exact, lambda: [draw()])

    for draw in ranges:
        record_range(draw)


def record_polygamma(n: int, ranges: list[Draw]) -> None:
    def exact(x: Any) -> Any:
        if x > 0:
            return mpmath.polygamma(n, x)
        # mpmath's time grows with -x, so this takes whole periods at once.
        part = x - mpmath.floor(x)
        return exact(part) + (-1) ** n * (exact(1 - x) - exact(1 - part))

    record_unary("polygamma", f"order {n}", exact, ranges)


def incomplete_gamma(a: Any, x: Any, upper: bool) -> Any:
    if a < 1000:
        return mpmath.gammainc(a, *((x, mpmath.inf) if upper else (0, x)), True)
    # mpmath's series give up here, so this integrates the density over the tail.
    step = mpmath.sqrt(a) / (1 + abs(x - a) / mpmath.sqrt(a)) * (1 if x > a else -1)
    ends = [max(x + step * k, 0) for k in (0, 2, 6, 20, 60)]
    tail = abs(mpmath.quad(lambda t: (t / x) ** (a - 1) * mpmath.exp(x - t), ends))
    tail *= mpmath.exp((a - 1) * mpmath.log(x) - x - mpmath.loggamma(a))
    return tail if upper == (x > a) else 1 - tail


def record_incomplete(draw_a: Draw, draw_x: Callable[[float], float]) -> None:
    def draw() -> list[float]:
        return [a := draw_a(), draw_x(a)]

    record("igamma", "", lambda a, x: incomplete_gamma(a, x, False), draw)
    record("igammac", "", lambda a, x: incomplete_gamma(a, x, True), draw)


GAMMA = [between(0, 3), between(3, 12), decades(-30, 30), decades(-308, 308)]
GAMMA += [between(-10, 0), decades(-30, 14, -1), near(-1, -2, -7)]
record_unary("lgamma", "", lambda x: mpmath.loggamma(x).real, [*GAMMA, near(1, 2)])
record_unary("digamma", "", mpmath.digamma, [*GAMMA, near(1.4616321449683622)])
for order in (1, 2, 5):
    record_polygamma(order, GAMMA)
for order in (30, 300):
    record_polygamma(order, [between(order / 30, order * 3), between(-3, 0)])

ERFINV = [between(-1, 1), decades(-20, 0), decades(-308, 0)]
record_unary("erfinv", "", mpmath.erfinv, [*ERFINV, lambda: 1 - decades(-16, 0)()])
BESSEL = [between(-25, 25), between(18, 22), between(20, 720), decades(-20, 1)]
record_unary("i0", "", lambda x: mpmath.besseli(0, x), BESSEL)

record_incomplete(between(0, 2), lambda a: rng.uniform(0, 3))
record_incomplete(between(0, 25), lambda a: rng.uniform(0, 40))
record_incomplete(decades(-30, 0), lambda a: decades(-3, 1)())
record_incomplete(decades(-3, 2), lambda a: decades(-30, 3)())
record_incomplete(decades(1, 3), lambda a: a * rng.uniform(0.3, 2))
record_incomplete(decades(2, 20), lambda a: a + rng.uniform(-8, 8) * math.sqrt(a))
