"""Under `vmap`, a random op draws what it draws for the whole batch."""

import named_mlir as nm
import numpy as np

from op_cases import check_groups, compare, prepare, read_cases

COUNT = 5


def check(cases):
    """With each float parameter a batch, whose examples are equal."""

    def draw(case, x, *parameters):
        return case.run([x, *parameters])[0]

    def batched(tensors):
        return [
            nm.vmap(draw, "batch")(
                case, x, *[p.expand(COUNT).rename("batch") for p in rest]
            )
            for case, (x, *rest) in zip(cases, tensors, strict=True)
        ]

    def partly(tensors):
        pairs = zip(cases, tensors, strict=True)
        return [nm.vmap(draw, "batch")(case, *own) for case, own in pairs]

    def whole(tensors):
        return [draw(case, *own) for case, own in zip(cases, tensors, strict=True)]

    tensors = []
    for case in cases:
        _, *rest = case.wrap(case.draw())[: len(case.arguments)]
        x = np.stack([case.draw(n)[0] for n in range(COUNT)])
        tensors.append([nm.from_numpy(x, ("batch", *case.names[0])), *rest])

    def call(function):
        nm.manual_seed(0)
        return nm.jit(function)(tensors)

    for function in batched, partly:
        for found, expected in zip(call(function), call(whole), strict=True):
            assert found.names == expected.names, found.names
            compare(function.__name__, found.numpy(), expected.numpy(), 1e-14)


def test_draws():
    check_groups(
        [[prepare(x, "named") for x in read_cases() if x.flag == "random"]], check
    )
