"""Each op and its gradient, sharded along each of its names, against the whole."""

import contextlib
import dataclasses
import random
import re

import named_mlir as nm
import numpy as np
import pytest

from op_cases import (
    DYNAMIC,
    POINTS,
    Case,
    Sample,
    check_groups,
    choose_cases,
    compare,
    find_dynamic,
    refuse_warnings,
    slow,
)

RANK, RANKS = nm.get_rank(), nm.get_world_size()


@dataclasses.dataclass(frozen=True)
class Plan:
    case: Case
    name: str

    def __str__(self):
        return f"{self.case} along {self.name} on rank {RANK} of {RANKS}"


def make(plans):
    """The sharded function, the whole one, and their argument."""
    cases = [plan.case for plan in plans]

    def function(tensors):
        return [[*y[1], *y[2], y[0]] for y in map(Case.differentiate, cases, tensors)]

    dynamic = find_dynamic(cases)
    return (
        nm.jit(function, dynamic=dynamic, shard=plans[0].name),
        nm.jit(function, dynamic=dynamic),
        [case.wrap(case.draw()) for case in cases],
    )


@refuse_warnings()
def compile_ahead(plans):
    """Fills the cache for all ranks, without a call, which would need them all."""
    *functions, tensors = make(plans)
    for function in functions:
        with contextlib.suppress(nm.Error):  # `check` reports it.
            function._look_up([tensors], {})


def call(function, tensors):
    nm.manual_seed(0)
    return function(tensors)


def check_part(what, part, whole, name):
    assert (part.names, part.shape) == (whole.names, whole.shape), (part, whole)
    own, array = nm.local_part(part).numpy(), whole.numpy()
    # A size of 1 is split only if it is dynamic.
    if name in whole.names and (whole.size(name) > 1 or own.shape != array.shape):
        array = np.array_split(array, RANKS, whole.names.index(name))[RANK]
    compare(what, own, array, 1e-11)


def check(plans):
    sharded, plain, _ = make(plans)
    # All calls come first, so that a rank that finds a fault has made as many.
    outcomes = {}
    for kind in POINTS:
        tensors = [plan.case.wrap(plan.case.draw(0, kind)) for plan in plans]
        outcomes[kind] = call(sharded, tensors), call(plain, tensors)
    for kind, outcome in outcomes.items():
        for plan, found, expected in zip(plans, *outcome, strict=True):
            # The order of its sums and products decides where NaN arises.
            if kind == "inf" and re.search("einsum|tensordot", plan.case.expression):
                continue
            for n, (part, whole) in enumerate(zip(found, expected, strict=True)):
                check_part(f"{plan}, at {kind}, tensor {n}", part, whole, plan.name)


def pick_name(case, names):
    """One that the most tensors have, so that the op itself is split."""
    splittable = sorted(set(names) & set(DYNAMIC))
    random.Random(case.text).shuffle(splittable)
    return max(splittable, key=names.count)


def make_groups(sample):
    plans = {}
    for case in [case for group in choose_cases(sample) for case in group]:
        names = [name for own in case.names for name in own if name]
        for name in [pick_name(case, names)] if case.is_extra else sorted(set(names)):
            plans.setdefault((case.form, name), []).append(Plan(case, name))
    return [own[n : n + 12] for own in plans.values() for n in range(0, len(own), 12)]


@pytest.mark.parametrize(
    "ranks, sample",
    [
        (2, Sample("named=0.04", every_op=True)),
        (3, Sample("named=0.03 dynamic=0.01", seed=1)),
        (3, Sample("dynamic", match="x.mT|embedding.*_(idx|freq)")),
        (2, Sample("named", match=r"scatter\(0, i, y")),
        slow(3, Sample("named=0.25", seed=2)),
        slow(2, Sample("named=0.1 dynamic=0.03 partly=0.03", seed=3)),
    ],
    ids=str,
)
def test_against_the_whole(sample):
    groups = make_groups(sample)
    for group in groups[RANK::RANKS]:
        compile_ahead(group)
    # Ranks fail apart, so none may try its cases again.
    check_groups(groups, check, retries=False)
