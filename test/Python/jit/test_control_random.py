"""Random nests of loops, branches and writes, against NumPy under Python's own."""

import random

import named_mlir as nm
import numpy as np
import pytest

COUNT = 3


def draw_body(generator, depth):
    """Statements on a list of tensors, and those of them that the body gives."""
    kinds = ["add", "scale", "write", "write", "flip", "product"]
    kinds += ["scan", "cond", "while"] * (depth > 0)
    statements, size = [], COUNT
    for _ in range(generator.randint(1, 4)):
        kind = generator.choice(kinds)
        chosen = [generator.randrange(size) for _ in range(COUNT)]
        bodies = {"scan": 1, "cond": 2, "while": 1}.get(kind, 0)
        statements.append(
            (kind, chosen, [draw_body(generator, depth - 1) for _ in range(bodies)])
        )
        size += COUNT if bodies else kind != "write"
    return statements, [generator.randrange(size) for _ in range(COUNT)]


class Named:
    sin, cond = staticmethod(nm.sin), staticmethod(nm.cond)
    while_loop = staticmethod(nm.while_loop)

    @staticmethod
    def scan(step, carry, length, reverse):
        return nm.scan(step, carry, length=length, reverse=reverse)


class Reference:
    """A body gets copies, and so does its caller."""

    sin = staticmethod(np.sin)

    @staticmethod
    def copy(values):
        return [np.copy(x) for x in values]

    @classmethod
    def cond(cls, test, first, second, values):
        return cls.copy((first if test else second)(cls.copy(values)))

    @classmethod
    def while_loop(cls, test, step, carry):
        while test(carry):
            carry = step(cls.copy(carry))
        return cls.copy(carry)

    @classmethod
    def scan(cls, step, carry, length, reverse):
        outputs = []
        for _ in range(length):
            carry, output = step(cls.copy(carry), None)
            outputs.append(np.copy(output))
        return cls.copy(carry), np.stack(outputs[::-1] if reverse else outputs)


def run_nested(flow, kind, bodies, values):
    first, second = (lambda x, b=b: run_body(flow, b, x) for b in (bodies * 2)[:2])
    if kind == "cond":
        return flow.cond(values[0].sum() > values[1].mean(), first, second, values)
    if kind == "while":
        step = lambda c: [*first(c[:COUNT]), c[COUNT] + 1]  # noqa: E731
        return flow.while_loop(lambda c: c[COUNT] < 2, step, [*values, 0])[:COUNT]

    def step(carry, _):
        carry = first(carry)
        return carry, carry[1]

    carry, outputs = flow.scan(step, values, 3, reverse=len(bodies[0][0]) % 2 == 0)
    return [*carry[:2], carry[2] + outputs[0] - outputs[2]]


def run_body(flow, body, values):
    values = list(values)
    for kind, chosen, bodies in body[0]:
        a, b, c = operands = [values[index] for index in chosen]
        if bodies:
            values += run_nested(flow, kind, bodies, operands)
        elif kind == "write":
            a[chosen[1] % 3] = flow.sin(b[chosen[2] % 3]) + 1
        elif kind == "flip":
            values.append(a.T * 1)
        elif kind == "product":
            values.append(flow.sin(a @ b))
        else:
            values.append(flow.sin(a + b * c) if kind == "add" else a * -0.5)
    return [values[index] for index in body[1]]


def without_while(body):
    return [
        (kind.replace("while", "scan"), chosen, list(map(without_while, bodies)))
        for kind, chosen, bodies in body[0]
    ], body[1]


class Program:
    def __init__(self, seed, change=lambda body: body):
        generator, kind = random.Random(seed), ["scan", "while", "cond"][seed % 3]
        bodies = [draw_body(generator, 2) for _ in range(1 + (kind == "cond"))]
        self.body = change(([(kind, [0, 1, 2], bodies)], [3, 4, 5]))
        self.draw = np.random.default_rng(seed).standard_normal
        self.dynamic = ["row", "column"] if seed % 4 > 1 else []

    def run(self, tensors):
        return nm.stack(run_body(Named, self.body, [x.rename(None) for x in tensors]))

    def expect(self, arrays):
        return np.array(run_body(Reference, self.body, arrays))


def to_tensors(arrays, *names):
    return [nm.tensor(x, names=[*names, "row", "column"]) for x in arrays]


@pytest.mark.parametrize("seed", range(100, 112))
def test_values(seed):
    program = Program(seed)
    arrays = program.draw((COUNT, 3, 3))
    tensors = to_tensors(arrays)
    got = nm.jit(program.run, dynamic=program.dynamic)(tensors)
    np.testing.assert_allclose(got.numpy(), program.expect(arrays), atol=1e-9)
    np.testing.assert_array_equal([x.numpy() for x in tensors], arrays)


@pytest.mark.parametrize("seed", range(6))
def test_batches(seed):
    program = Program(seed)
    arrays = program.draw((COUNT, 4, 3, 3))
    run = nm.jit(nm.vmap(program.run, "batch"), dynamic=program.dynamic)
    expected = [program.expect(arrays[:, index]) for index in range(4)]
    got = run(to_tensors(arrays, "batch"))
    np.testing.assert_allclose(got.numpy(), expected, atol=1e-9)


@pytest.mark.parametrize("seed", range(8))
def test_gradients_against_differences(seed):
    program = Program(seed, without_while)
    arrays, direction, weights = program.draw((3, COUNT, 3, 3)) * 0.7
    gradient = nm.grad(lambda tensors: (program.run(tensors) * weights).sum())
    got = nm.jit(gradient, dynamic=program.dynamic)(to_tensors(arrays))
    above, below = (program.expect(arrays + x * direction) for x in (1e-7, -1e-7))
    np.testing.assert_allclose(
        np.vdot([x.numpy() for x in got], direction),
        np.vdot(above - below, weights) / 2e-7,
        rtol=1e-4,
        atol=1e-5,
    )
