"""`vmap` of each op and of its gradient, and the gradient of `vmap`, against a loop."""

import dataclasses
import itertools
import random

import named_mlir as nm
import numpy as np
import pytest

from op_cases import (
    Case,
    Sample,
    check_groups,
    choose_cases,
    compare,
    find_dynamic,
    slow,
)


@dataclasses.dataclass(frozen=True)
class Plan:
    case: Case
    #: Where the batch lies in each array of `Case.draw`, if it has one.
    positions: tuple
    count: int
    #: Of the batch. The case may have a dim of that name too.
    name: str
    #: Whether the gradient is of the batched function, or is itself batched.
    grad_is_outer: bool

    def __str__(self):
        return f"{self.case}, {dataclasses.astuple(self)[1:]}"

    def hide(self, names):
        return tuple(["own" if name == self.name else name for name in names])

    def run(self, tensors):
        case, name = self.case, self.name

        def enter(tensors):
            return [x.rename(own=name) if "own" in x.names else x for x in tensors]

        def leave(tensors):
            return [
                x.rename(*self.hide(x.names)) if name in x.names else x for x in tensors
            ]

        def differentiate(*tensors):
            _, results, gradients = case.differentiate(enter(tensors))
            return leave(results), leave(gradients)

        def weigh(*tensors):
            loss, results = case.weigh(enter(tensors))
            return loss, leave(results)

        def total(*tensors):
            losses, results = nm.vmap(weigh, name)(*tensors)
            return losses.sum(), results

        with nm.strict(case.form == "strict"):
            if self.grad_is_outer:
                return nm.grad(total, case.varied, has_aux=True)(*tensors)[::-1]
            return nm.vmap(differentiate, name)(*tensors)


def make_plans(case):
    """Each argument alone has the batch, or all but it; or all have, or none."""
    rng = random.Random(str(case))
    free = [n for n, a in enumerate(case.arguments) if "shared" not in a.options]
    subsets = {(n,) for n in free} | {tuple(free)}
    subsets |= set(itertools.combinations(free, len(free) - 1)) - {()}
    for subset in [tuple(free)] if case.is_extra else sorted(subsets):
        own = [name for names in case.names for name in names if name]
        has_weights = rng.random() < 0.5
        yield Plan(
            case,
            tuple(
                rng.randint(0, len(names))
                if n in subset or (n >= len(case.arguments) and has_weights)
                else None
                for n, names in enumerate(case.names)
            ),
            3 if case.is_extra else rng.choice([0, 1, 2, 3, 3, 4, 4, 7]),
            rng.choice(own) if own and rng.random() < 0.4 else "batch",
            rng.random() < 0.5,
        )


def draw(plan):
    """The arrays of each example, or of one if there are none, and the batched tensors."""
    case = plan.case
    examples = [case.draw(n) for n in range(max(plan.count, 1))]
    if None not in plan.positions[: len(case.arguments)]:
        examples[-1] = case.draw(0, "ties")
    tensors = []
    for n, (position, names) in enumerate(zip(plan.positions, case.names, strict=True)):
        array, names = examples[0][n], list(plan.hide(names))
        if position is None:
            for example in examples:
                example[n] = array
        else:
            array = np.stack([example[n] for example in examples])[: plan.count]
            array = np.moveaxis(array, 0, position).copy()
            names.insert(position, plan.name)
        tensors.append(nm.from_numpy(array, names))
    return examples, tensors


def check(plans):
    cases = list(dict.fromkeys(plan.case for plan in plans))
    examples, tensors = zip(*map(draw, plans), strict=True)
    dynamic = find_dynamic(cases)
    if dynamic:
        names = {name for own in tensors for x in own for name in x.names}
        dynamic = sorted(names & {*dynamic, "batch"})
    found = nm.jit(lambda x: list(map(Plan.run, plans, x)), dynamic=dynamic)(tensors)

    single = nm.jit(lambda x: [y[1:] for y in map(Case.differentiate, cases, x)])
    others = [case.wrap(case.draw()) for case in cases]
    for plan, arrays, own, (results, gradients) in zip(
        plans, examples, tensors, found, strict=True
    ):
        case, place = plan.case, cases.index(plan.case)
        looped = [
            single([*others[:place], case.wrap(x), *others[place + 1 :]])[place]
            for x in arrays
        ]

        def stack(kind, n, plan=plan, looped=looped):
            array = np.stack([y[kind][n].numpy() for y in looped])[: plan.count]
            return array, (plan.name, *plan.hide(looped[0][kind][n].names))

        for n, result in enumerate(results):
            expected, names = stack(0, n)
            assert result.names == names, (result.names, names)
            compare(f"result {n}", result.numpy(), expected, 1e-12)
        for n, (argument, gradient) in enumerate(
            zip(case.varied, gradients, strict=True)
        ):
            expected, names = stack(1, n)
            if plan.grad_is_outer:
                position, names = plan.positions[argument], own[argument].names
                is_shared = position is None
                expected = (
                    expected.sum(0) if is_shared else np.moveaxis(expected, 0, position)
                )
            assert gradient.names == names, (gradient.names, names)
            compare(f"gradient {argument}", gradient.numpy(), expected, 1e-11)


ON_GPU = Sample("named=0.02", seed=2, together=6)


def is_random(case):
    """test_op_batching_random.py runs all of these."""
    return case.flag == "random"


@pytest.mark.parametrize(
    "target, sample",
    [
        (
            "cpu",
            Sample(
                "named=0.15 dynamic=0.02 strict=0.01 partly=0.01 unnamed=0.01",
                together=6,
                every_op=True,
            ),
        ),
        ("cpu", Sample("named", match="detach|embedding.*_(idx|freq)")),
        slow("cpu", Sample("named=0.6 dynamic=0.05", seed=1, together=6)),
        ("cuda-emulated", ON_GPU),
        ("cuda", ON_GPU),
    ],
    ids=str,
)
def test_against_a_loop(sample):
    groups = choose_cases(sample, lambda case: not is_random(case), elsewhere=is_random)
    check_groups(
        [[p for case in group for p in make_plans(case)] for group in groups], check
    )
