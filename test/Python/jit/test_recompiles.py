"""What makes `jit` compile again, and what it says of that."""

import itertools

import named_mlir as nm
import numpy as np

from checks import compiles, counting, same, warns


def test_it_says_why_once():
    x = nm.ones(2, names=["f"])
    scale = nm.jit(lambda x, options: x * options["rate"])
    with warns("`options['rate']` has changed from 6.5 to 7.5. Pass a number"):
        for step in range(10):
            same(scale(x, {"rate": step + 0.5}), [step + 0.5] * 2)

    negate = nm.jit(lambda rows: -rows)
    with warns("`rows` have changed from (6, 2) to (7, 2). dynamic=['N']"):
        for size in range(10):
            negate(nm.ones(size, 2, names=["N", "C"]))

    w = x + 0  # Also compiles the eager kernel of the loop.
    predict = nm.jit(lambda x: x * w)
    with warns("it reads 'w', which has changed") as caught, compiles(1):
        for step in range(20):
            same(predict(x), [step + 1] * 2)
            w = w + 1
    assert "lambda x: x * w" in str(caught[0].message)
    assert caught[0].filename == __file__

    def loss(x, rate):
        return (x * rate).sum()

    with warns("loss() keeps being compiled again: the argument `rate` has changed"):
        for step in range(10):
            same(nm.grad(loss)(x, step + 0.5), [step + 0.5] * 2)


def test_one_method_of_many_objects_is_no_mistake():
    class Layer:
        def __init__(self, w):
            self.w = w

        @nm.jit
        def forward(self, x):
            return x - self.w

    x = nm.ones(2)
    x * 1  # Compiles the eager kernel.
    with compiles(1):
        for index in range(20):
            same(Layer(x * index).forward(x), [1 - index] * 2)


def test_the_order_of_a_dict():
    x, a = counting(3, names="N")
    values = {"w": x, "b": x + 1, 0: x * 3}
    arrays = {key: tensor.numpy() for key, tensor in values.items()}
    orders = [
        {key: values[key] for key in keys} for keys in itertools.permutations(values)
    ]

    def update(state):
        loss = nm.grad(lambda s: (s["w"] * s["b"] + s[0].square()).sum())(state)
        return {key: tensor - 0.5 * loss[key] for key, tensor in state.items()}

    expected = {"w": a - (a + 1) / 2, "b": a + 1 - a / 2, 0: 0 * a}
    step = nm.jit(update)
    keywords = nm.jit(lambda **given: given["w"] - given["b"])
    with compiles(2):
        for state in orders:
            result = step(state)
            assert list(result) == list(state)
            for key in state:
                same(result[key], expected[key], "N")
            same(keywords(**{k: v for k, v in state.items() if k}), [-1] * 3)

    # Here the order is part of the meaning, and of the text's arguments.
    join = nm.jit(lambda state: nm.cat(list(state.values()), "N"))
    for state in orders[:3]:
        joined = np.concatenate([arrays[key] for key in state])
        same(join(state), joined)
        same(nm.compile(join.mlir(state))(*state.values()), joined)
