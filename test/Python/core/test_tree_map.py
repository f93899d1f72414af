"""`nm.tree_map`."""

import operator
from collections import OrderedDict
from dataclasses import dataclass
from typing import Any, NamedTuple

import named_mlir as nm

from checks import counting, raises, same


class Pair(NamedTuple):
    first: Any
    second: Any


@dataclass(frozen=True)
class Layer:
    weight: Any
    bias: Any = None


def test_containers_keep_their_types():
    def make(n):
        return [Pair(n, (2 * n,)), OrderedDict(b=Layer(3 * n), a=None), {}]

    doubled = nm.tree_map(lambda n: 2 * n, make(1))
    assert repr(doubled) == repr(make(2))


def test_several_trees():
    found = nm.tree_map(operator.sub, {"a": 5, 1: [7]}, {1: [1], "a": 2})
    assert list(found.items()) == [("a", 3), (1, [6])]
    assert nm.tree_map(lambda n, rest: rest[n], [1, 0], [[4, 5], [6]]) == [5, 6]
    is_list = lambda x: isinstance(x, list)  # noqa: E731
    assert nm.tree_map(len, {"a": [1, 2]}, is_leaf=is_list) == {"a": 2}


def test_a_step_of_descent():
    def step(layer):
        gradient = nm.grad(lambda layer: layer.weight.square().sum())(layer)
        return nm.tree_map(lambda w, g: w - g / 4, layer, gradient)

    x, a = counting(3, names="C")
    for function in (step, nm.jit(step)):
        same(function(Layer(x)).weight, a / 2, "C")


def test_trees_that_differ():
    for first, second, part in [
        ({"a": [1]}, {"a": (1,)}, "tree['a'] has a list and a tuple"),
        ([{"a": 1}], [{"a": 1, "b": 2}], "tree[0] has ['b'] in only one"),
        ([1, 2], [1], "tree has [1] in only one"),
        (Layer(1), Layer(1, 2), "tree.bias has a NoneType and"),
    ]:
        with raises(ValueError, "tree_map()", part):
            nm.tree_map(operator.add, first, second)
