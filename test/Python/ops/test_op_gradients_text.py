"""A function's text, compiled and then differentiated, has the function's gradient."""

import itertools

import named_mlir as nm
import pytest

from op_cases import Sample, check_groups, choose_cases, compare, find_dynamic, slow


def check(cases):
    def loss(tensors):
        return sum(case.weigh(own)[0] for case, own in zip(cases, tensors, strict=True))

    def draw(kind):
        return [case.wrap(case.draw(0, kind)) for case in cases]

    dynamic = find_dynamic(cases)
    compiled = nm.compile(nm.jit(loss, dynamic=dynamic).mlir(draw("smooth")))
    places = [(n, place) for n, case in enumerate(cases) for place in case.varied]

    def differentiate(function):
        def by_varied(varied, tensors):
            tensors = [list(own) for own in tensors]
            for (n, place), x in zip(places, varied, strict=True):
                tensors[n][place] = x
            return function(tensors)

        return nm.jit(
            lambda x: nm.grad(by_varied)([x[n][place] for n, place in places], x),
            dynamic=dynamic,
        )

    direct = differentiate(loss)
    later = differentiate(lambda tensors: compiled(*itertools.chain(*tensors)))
    for kind in "smooth", "ties", "zeros":
        pairs = zip(places, later(draw(kind)), direct(draw(kind)), strict=True)
        for (n, place), found, expected in pairs:
            assert found.names == expected.names, (found.names, expected.names)
            what = f"at {kind}, gradient {place} of {cases[n]}"
            compare(what, found.numpy(), expected.numpy(), 1e-11)


def has_further_arguments(case):
    """The text takes seeds and tensors from lists after its own arguments."""
    return case.flag == "random" or "T.tensor(" in case.text


@pytest.mark.parametrize(
    "sample",
    [
        Sample("named=0.03 dynamic=0.01"),
        Sample("named dynamic", match="detach|clamp|embedding"),
        slow(Sample("named")),
    ],
    ids=str,
)
def test_the_text_decides_the_gradient(sample):
    check_groups(
        choose_cases(sample, lambda case: not has_further_arguments(case)), check
    )
