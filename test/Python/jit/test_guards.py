"""A function under `jit` follows what it reads. Its eager run gives the right value."""

import argparse
import collections
import copy
import dataclasses
import enum
import functools
import gc
import itertools
import os
import random
import sys
import tempfile
import time
import types
import weakref
from pathlib import Path

import named_mlir as nm
import named_mlir.nn.functional as F
import numpy as np
import xarray as xr

from checks import compiles, raises, same

X = nm.tensor([1.0, 2.0], names=["f"])
scale, weight = 2.0, nm.ones(2, names=["f"])


def watch(function):
    """The function under `jit`, and a list with an item for each trace."""
    traces = []

    def counted(*args):
        traces.append(None)
        return function(*args)

    return nm.jit(counted), traces


def follows(function, *changes, ignores=()):
    """Each change alters the result and costs one trace. Other calls cost none."""
    compiled, traces = watch(function)
    last = None
    for count, change in enumerate([lambda: None, *changes], 1):
        change()
        expected = function(X)
        assert last is None or not expected.equal(last), count
        last = expected
        for ignored in [lambda: None, *ignores]:
            ignored()
            same(compiled(X), expected.numpy(), expected.names)
        assert len(traces) == count, (count, len(traces))


def put(owner, key, value):
    if isinstance(key, str) and not isinstance(owner, collections.abc.Mapping):
        return lambda: setattr(owner, key, value)
    return lambda: owner.__setitem__(key, value)


def tick(owner, key):
    counter = itertools.count(100)
    return lambda: put(owner, key, next(counter))()


class Box:
    def __init__(self, **attributes):
        vars(self).update(attributes)


def test_globals():
    def helper(x):
        return x * weight

    follows(
        lambda x: helper(x) * scale,
        put(globals(), "scale", 3.0),
        put(globals(), "weight", X * 5),
        put(globals(), "scale", -0.0),
        ignores=[tick(globals(), "unread")],
    )
    follows(lambda x: x + abs(-3), put(globals(), "abs", lambda n: n))
    del globals()["abs"]
    follows(lambda x: x + globals()["scale"], put(globals(), "scale", 7))


def test_cells():
    factor = 1

    def grow():
        nonlocal factor
        factor += 1

    def make(bias):
        def change():
            nonlocal bias
            bias += 1

        return lambda x: x + bias, change

    first, change = make(1)
    second, _ = make(10)
    follows(lambda x: x * factor, grow, grow)
    follows(lambda x: second(first(x)), change)
    follows(lambda x: sum(x * factor for _ in range(2)), grow)
    follows(lambda x: nm.stack([x * factor for _ in range(2)]), grow)
    follows(lambda x: next(x * factor for _ in range(2)), grow)
    follows(nm.grad(lambda x: (x * x * factor).sum()), grow)
    follows(nm.vmap(nm.jit(lambda x: x * factor), "f"), grow)


def test_a_model_in_training_and_evaluation():
    class Model:
        def __init__(self):
            self.w, self.training, self.traces = nm.ones(1000, names=["f"]), True, 0

        @nm.jit
        def forward(self, x):
            self.traces += 1
            return F.dropout(x * self.w, 0.5, self.training)

    model, x = Model(), nm.ones(1000, names=["f"])
    for training in [True, False] * 3:
        model.training = training
        assert (model.forward(x) == 0).any().item() == training
    assert model.traces == 2
    old = weakref.ref(model.w)
    model.w = model.w * 7
    with compiles(0):
        same(model.forward(x), np.full(1000, 7))
    assert old() is None


def test_attributes(subtests):
    class Base:
        shared = 1

        def __getattr__(self, name):
            return self.extras[name]

    class Config(Base):
        __slots__ = ("slot",)
        twice = property(lambda self: self.inner.value * 2)
        held = property(lambda self: self.inner)
        cached = functools.cached_property(lambda self: 3)

        def apply(self, x):
            return x + 1

        def inherit(self, x):
            return x * super().shared

    def match(x):
        match c:
            case Config(slot=value):
                return x * value

    c = Config()
    c.inner, c.slot, c.extras, c.step = Box(value=1), 1, {"extra": 1}, 0
    other = [tick(c, "step"), tick(c.extras, "unread")]
    for function, *changes in [
        (lambda x: x * c.slot, put(c, "slot", 2)),
        (
            lambda x: x * c.twice,
            put(c.inner, "value", 2),
            put(c, "inner", Box(value=5)),
        ),
        (lambda x: x * c.held.value, lambda: setattr(c.inner, "value", 6)),
        (lambda x: x * c.extra, put(c.extras, "extra", 2), put(c, "extra", 3)),
        (match, put(c, "slot", 3)),
        (lambda x: c.inherit(x), put(Base, "shared", 10)),
        (lambda x: x * c.cached, put(c, "cached", 4)),
        (
            lambda x: x * Config().shared,
            put(Base, "shared", 2),
            put(Config, "shared", 3),
        ),
        (lambda x: x * type(c).shared, put(Config, "shared", 4)),
        (lambda x: x * c.shared, put(Config, "shared", 5), put(c, "shared", 6)),
        (lambda x: c.apply(x), put(Config, "apply", lambda self, x: x + 2)),
        (
            lambda x: x * getattr(c.inner, "late", 1),
            lambda: setattr(c.inner, "late", 2),
        ),
        (lambda x: x + hasattr(c.inner, "late"), lambda: delattr(c.inner, "late")),
        (lambda x: x * vars(c)["shared"], put(c, "shared", 7)),
        (lambda x: x * (lambda: c)().shared, put(c, "shared", 8)),
        (lambda x: x * (c if x.dim() else None).shared, put(c, "shared", 9)),
    ]:
        with subtests.test():
            follows(function, *changes, ignores=other)

    for kind in (types.SimpleNamespace, argparse.Namespace):
        options = kind(rate=1.0)
        follows(lambda x, o=options: x * o.rate, put(options, "rate", np.float32(2)))


def test_dataclasses():
    @dataclasses.dataclass
    class Layer:
        w: nm.Tensor
        gain = 1

        @nm.jit
        def forward(self, x):
            return x * self.w * self.gain

    layer = Layer(X)
    same(layer.forward(X), [1, 4])
    Layer.gain = 2
    same(layer.forward(X), [2, 8])
    gradient = nm.grad(lambda layer, x: (x * layer.w * layer.w).sum())
    follows(lambda x: gradient(layer, x).w, put(layer, "w", X * 3))


def test_keys_and_positions():
    table = {"a": [1, {"b": 2}], "step": 0}
    name = "a"
    other = [tick(table, "step")]
    follows(
        lambda x: x * table["a"][-1]["b"] + table[name][0],
        put(table["a"][1], "b", 3),
        put(table["a"], 0, 5),
        lambda: table["a"].append({"b": 9}),
        ignores=other,
    )
    follows(lambda x: x * table.get("c", 1), put(table, "c", 2), ignores=other)

    def helper(values, x):
        return x * values["c"]

    follows(lambda x: helper(table, x + 1), put(table, "c", 3), ignores=other)

    def guess(x):
        try:
            return x * table["d"]
        except KeyError:
            return x

    follows(guess, put(table, "d", 4))
    os.environ["FACTOR"] = "2"
    follows(lambda x: x * int(os.environ["FACTOR"]), put(os.environ, "FACTOR", "3"))
    follows(
        lambda x: x * int(os.environ.get("OTHER", 1)), put(os.environ, "OTHER", "3")
    )


def test_containers_that_are_read_whole():
    layers, sizes, flags = [Box(w=1), Box(w=2)], {"a": 1}, {1}

    def chain(x):
        for layer in layers:
            x = x * layer.w + 1
        return x

    follows(
        chain, put(layers[0], "w", 3), layers.reverse, lambda: layers.append(Box(w=2))
    )
    follows(lambda x: x * layers[x.dim() - 1].w, lambda: setattr(layers[0], "w", 9))
    follows(
        lambda x: x * sum([b.w for b in layers]), lambda: setattr(layers[1], "w", 8)
    )
    follows(lambda x: x * len(layers), layers.pop, ignores=[layers.reverse])
    follows(lambda x: x * sum(sizes.values()), put(sizes, "b", 2), put(sizes, "a", 5))
    follows(lambda x: (lambda a, b: x * a + b)(**sizes), put(sizes, "b", 4))
    follows(lambda x: x + (2 in flags), lambda: flags.add(2))
    wrapped = collections.UserList([1, 2])
    follows(lambda x: x * sum(wrapped), put(wrapped, 0, 5))
    parts = [X, X]
    follows(lambda x: nm.cat(parts, "f"), put(parts, 0, X * 2))
    follows(lambda x: nm.jit(lambda p: p[0] + x)(parts), put(parts, 0, X * 3))


def test_modules():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "site-packages")
        folder.mkdir()
        text = "RATE = 2\ndef apply(x):\n    return x * RATE\n"
        (folder / "installed_model.py").write_text(text)
        sys.path.append(str(folder))
        import installed_model as module

    def imports(x):
        from installed_model import RATE

        return x * RATE

    follows(lambda x: x * module.RATE, put(module, "RATE", 3))
    follows(lambda x: module.apply(x), put(module, "RATE", 4))
    follows(imports, put(module, "RATE", 5))
    follows(
        lambda x: module.apply(x),
        put(module.apply, "__code__", (lambda x: -x).__code__),
    )


def test_default_arguments():
    def apply(x, shift=0, *, rate=2):
        return x * rate + shift

    follows(
        lambda x: apply(x),
        put(apply, "__defaults__", (1,)),
        put(apply.__kwdefaults__, "rate", 3),
        put(apply, "__kwdefaults__", {"rate": 4}),
    )


def test_tensors_and_arrays(subtests):
    w, a = nm.tensor([[1.0, 2.0], [3.0, 4.0]]), np.ones((2, 2), "f")
    follows(lambda x: x * w, lambda: w.rename_("g", "f"))
    for function in [
        lambda x: x * a[0, 1],
        lambda x: x * a[0][1],
        lambda x: x * np.sqrt(a),
        lambda x: x * (a[:, 1] + 1),
        lambda x: x * a.sum(),
        lambda x: x * sum([a, a]),
    ]:
        with subtests.test():
            follows(function, lambda: a.__iadd__(1))

    data = xr.Dataset({"t": ("f", np.ones(2, "f")), "u": ("f", np.ones(2, "f"))})
    other = [lambda: data.update({"u": data["u"] + 1})]
    for function in (lambda x: x * data["t"], lambda x: x * data.t.values):
        follows(function, lambda: data.update({"t": data["t"] + 1}), ignores=other)

    large = np.ones((5000, 2), "f")
    follows(lambda x: x - large.max(0), put(large, (4999, 1), 2))

    # What is an operand is passed at each call.
    for function in [
        lambda x: x * w[0],
        lambda x: a * x,
        lambda x: x @ a.T,
        lambda x: x * a[:, 1] + nm.tensor(a.reshape(4)[2:]),
    ]:
        with subtests.test():
            compiled, traces = watch(function)
            for _ in range(2):
                same(compiled(X), function(X).numpy())
                a[:] += 1
                w.add_(1)
            assert len(traces) == 1


def test_own_writes_and_other_libraries_do_not_count():
    state, log, calls = Box(count=0, mode=None), [], 0
    seen = collections.Counter()

    def run(x, mode):
        nonlocal calls
        calls += 1
        state.count += 1
        state.mode = mode
        seen["calls"] += 1
        log.append((time.time(), random.random(), np.random.rand(), len(log)))
        state.last = x + 1
        return state.last * state.mode

    first, second = nm.jit(lambda x: run(x, 2)), nm.jit(lambda x: run(x, 3))
    for _ in range(3):
        for x in (X, X[:1]):
            same(first(x), 2 * (x.numpy() + 1))
            same(second(x), 3 * (x.numpy() + 1))
        state.last = None
    assert calls == state.count == seen["calls"] == len(log) == 4
    calls = state.count = seen["calls"] = 0
    first(X)
    assert calls == 0


def test_what_it_writes_and_then_uses():
    state = Box(step=0, is_built=False)

    def build(x):
        if not state.is_built:
            state.scale, state.is_built = 2, True
        return x * state.scale

    compiled = nm.jit(build)
    same(compiled(X), [2, 4])
    state.scale = 3
    same(compiled(X), [3, 6])

    def count(x):
        state.step += 1
        return x * state.step

    compiled = nm.jit(count)
    same(compiled(X), [1, 2])
    state.step = 9
    same(compiled(X), [10, 20])


def test_computed_names_and_keys(subtests):
    class Layer:
        gain = 1

    net = Box(w0=1, w1=2, layers=[Layer(), Layer()], step=0, arrays={"a1": np.ones(2)})
    index, other = 1, [tick(net, "step")]
    for function, change in [
        (lambda x: x * getattr(net, f"w{index}"), put(net, "w1", 3)),
        (lambda x: x * getattr(net, "W".lower() + str(index - 1)), put(net, "w0", 4)),
        (lambda x: x * net.__dict__["w0"], put(net, "w0", 5)),
        (lambda x: x * net.layers[index - 1].gain, put(net.layers[0], "gain", 2)),
        (lambda x: x * net.layers[x.dim()].gain, put(net.layers[1], "gain", 2)),
        (lambda x: x * (net.arrays[f"a{index}"] / 2), lambda: net.arrays["a1"].fill(3)),
    ]:
        with subtests.test():
            follows(function, change, ignores=other)
    follows(lambda x: x * getattr(net, f"w{x.dim():d}"), put(net, "w1", 6))
    follows(lambda x: x * copy.copy(net).w1, put(net, "w1", 7))
    get_net = functools.cache(lambda: net)
    follows(lambda x: x * get_net().w1, put(net, "w1", 8), ignores=other)


def test_decorators_and_tests_read_no_more_than_they_use(subtests):
    def decorate(function):
        return lambda *args, **kwargs: function(*args, **kwargs)

    state = {"rate": 1, "step": 0}
    groups, scale = [state], decorate(lambda x, y: x * y["rate"])
    rates = itertools.count(2)
    for function in [
        lambda x: scale(x, state),
        lambda x: scale(x, y=state),
        lambda x: x * state["rate"] if state and "rate" in state else x,
        lambda x: x * sum(group["rate"] for group in groups),
    ]:
        with subtests.test():
            change = put(state, "rate", next(rates))
            follows(function, change, ignores=[tick(state, "step")])


def test_a_mode_goes_back_and_forth():
    modes = enum.IntEnum("modes", "TRAIN EVAL")
    box = Box()
    compiled, traces = watch(lambda x: x * box.mode.value)
    for box.mode in [*modes] * 3:
        same(compiled(X), X.numpy() * box.mode)
    assert len(traces) == 2


def test_locals():
    class Options:
        def __init__(self, rate, bias):
            for name, value in locals().items():
                setattr(self, name, value)

    same(nm.jit(lambda x: x * Options(2, 0).rate)(X), [2, 4])


def test_arguments_that_are_merely_equal():
    class Option(Box):
        def __eq__(self, other):
            return self.name == other.name

        def __hash__(self):
            return hash(self.name)

        def apply(self, x):
            return x * self.value

    compiled, traces = watch(lambda x, option: option.apply(x))
    for value in (2, 2, 3):
        same(compiled(X, Option(name="a", value=value)), X.numpy() * value)
    assert len(traces) == 2


def test_a_large_function():
    names = [f"v{index}" for index in range(300)]
    box = Box(**dict.fromkeys(names, 1))
    scope = {"box": box}
    exec(f"def f(x): return x * ({' + '.join('box.' + n for n in names)})", scope)
    follows(scope["f"], put(box, "v299", 2), put(box, "v0", 2))


def test_temporaries_are_not_kept():
    references = []

    def make(x):
        for _ in range(500):
            box = Box(values=np.ones(2, "f"))
            references.append(weakref.ref(box))
            x = x + box.values.sum()
        alive = sum(reference() is not None for reference in references)
        assert alive < 200, alive
        return x

    gc.disable()
    compiled = nm.jit(make)
    compiled.mlir(X)
    same(compiled(X), [1001, 1002])
    assert not any(reference() for reference in references)
    gc.enable()


def test_debuggers_and_coverage():
    box, lines = Box(value=1), []

    def function(x):
        y = x + 1
        return y * box.value

    def hook(frame, event, argument):
        if frame.f_code is function.__code__ and event == "line":
            lines.append(frame.f_lineno - frame.f_code.co_firstlineno)
        return hook

    compiled = nm.jit(function)
    sys.settrace(hook)
    compiled(X)
    assert sys.gettrace() is hook
    sys.settrace(None)
    assert lines == [1, 2]
    box.value = 2
    same(compiled(X), [4, 6])

    # As `breakpoint()` does. What follows it is not seen.
    takes_over = nm.jit(lambda x: sys.settrace(None) or function(x))
    for box.value in (3, 4):
        same(takes_over(X), np.array([2, 3]) * box.value)


def test_a_change_that_makes_a_mistake():
    box = Box(w=X)
    compiled = nm.jit(lambda x: x + box.w)
    compiled(X)
    box.w = X.rename("g")
    with raises(nm.NamedError, "'g'"):
        compiled(X)
    box.w = X * 2
    same(compiled(X), [3, 6])
