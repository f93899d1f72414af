"""First and second derivatives of each op, against central differences in f64."""

import named_mlir as nm
import numpy as np
import pytest

from op_cases import Sample, check_groups, choose_cases, compare, find_dynamic, slow

STEP = 1e-6
ON_GPU = Sample("named=0.03 dynamic=0.01", seed=2)


def find_places(case):
    """The weights vary too, or else a linear op would have no second derivative."""
    return case.varied + list(range(len(case.arguments), len(case.names)))


def differentiate_twice(case, tensors, directions):
    def slope(*tensors):
        loss, _, gradients = case.differentiate(tensors)
        terms = [(g * v).sum() for g, v in zip(gradients, directions, strict=True)]
        total = sum(terms[1:], terms[0])
        return total, (loss, total, gradients)

    with nm.strict(case.form == "strict"):
        second, rest = nm.grad(slope, find_places(case), has_aux=True)(*tensors)
    return *rest, second


def check(cases):
    def function(tensors, directions):
        return list(map(differentiate_twice, cases, tensors, directions))

    compiled = nm.jit(function, dynamic=find_dynamic(cases))
    arrays = [case.draw() for case in cases]
    tensors = [case.wrap(own) for case, own in zip(cases, arrays, strict=True)]
    directions = []
    for case in cases:
        others = case.wrap(case.draw(1))
        directions.append([others[place] for place in case.varied])

    def call():
        nm.manual_seed(0)
        return compiled(tensors, directions)

    # Each call moves one element of each case, and reads its loss and its slope.
    elements = [
        [
            (place, at)
            for place in find_places(case)
            for at in np.ndindex(own[place].shape)
        ]
        for case, own in zip(cases, arrays, strict=True)
    ]
    slopes = [[np.zeros((2, *array.shape)) for array in own] for own in arrays]
    for turn in range(max(map(len, elements))):
        moved = [(n, *own[turn]) for n, own in enumerate(elements) if turn < len(own)]
        centres = [arrays[n][place][at] for n, place, at in moved]
        for step in STEP, -STEP, 0:
            for (n, place, at), centre in zip(moved, centres, strict=True):
                arrays[n][place][at] = centre + step
            if step:
                found = call()
                for n, place, at in moved:
                    values = np.array([found[n][0].item(), found[n][1].item()])
                    slopes[n][place][:, *at] += values / (2 * step)

    for case, own, expected, found in zip(cases, tensors, slopes, call(), strict=True):
        for order, places in enumerate([case.varied, find_places(case)]):
            for place, gradient in zip(places, found[2 + order], strict=True):
                what = f"derivative {order + 1} for argument {place}"
                assert gradient.names == own[place].names, (what, gradient.names)
                assert gradient.dtype == own[place].dtype, (what, gradient.dtype)
                assert np.isfinite(gradient.numpy()).all(), (what, gradient)
                compare(what, gradient.numpy(), expected[place][order], 2e-6)


@pytest.mark.parametrize(
    "target, sample",
    [
        (
            "cpu",
            Sample(
                "named=0.4 dynamic=0.05 strict=0.02 partly=0.02 unnamed=0.02",
                every_op=True,
            ),
        ),
        ("cpu", Sample("dynamic", match="diagonal.6")),
        slow("cpu", Sample("named dynamic=0.1 strict=0.03 partly=0.03", seed=1)),
        ("cuda-emulated", ON_GPU),
        ("cuda", ON_GPU),
    ],
    ids=str,
)
def test_against_central_differences(sample):
    check_groups(choose_cases(sample, lambda case: case.flag != "stops"), check)
