"""`nm.check` on JAX functions, with Flax and Equinox."""

# ruff: noqa: F722

import functools

import equinox as eqx
import flax.linen as linen
import jax
import jax.numpy as jnp
import named_mlir as nm
import numpy as np
import pytest
from flax import nnx
from jaxtyping import Array, Float

from findings import assert_named_opt_agrees, assert_silent, the_finding

ENVIRONMENTS = ["peers"]

SEQ = "batch seq embed"
X = jnp.asarray(np.random.default_rng(0).normal(size=(4, 4, 4)), "float32")
KEY = jax.random.key(0)


def centre(x, right):
    return x - x.mean(-1, keepdims=right)


def scanned(f):
    return lambda x: jax.lax.scan(lambda c, _: (f(c), None), x, length=2)[0]


TRANSFORMS = {
    "plain": lambda f: f,
    "jit": jax.jit,
    "vmap": jax.vmap,
    "remat": jax.checkpoint,
    "scan": scanned,
    "cond": lambda f: lambda x: jax.lax.cond(x.sum() > 0, f, jnp.sin, x),
    "while": lambda f: lambda x: jax.lax.fori_loop(0, x.argmax(), lambda _, c: f(c), x),
    "grad": lambda f: jax.grad(lambda x: (jax.checkpoint(f)(x) ** 3).sum()),
}


@pytest.mark.parametrize("transform", TRANSFORMS.values(), ids=TRANSFORMS)
def test_a_mistake_under_a_transformation(transform):
    wrong, right = (
        transform(functools.partial(centre, right=x)) for x in (False, True)
    )
    assert not np.allclose(centre(X, False), centre(X, True))
    report = nm.check(wrong, jax.ShapeDtypeStruct(X.shape, X.dtype), names=SEQ)
    finding = the_finding(report, "clash", "x - x.mean")
    assert any("keepdims=True" in note for note in finding.notes)
    assert all(note.file in (None, __file__) for note in finding.notes)
    assert_named_opt_agrees(report)
    report = nm.check(right, X, names=SEQ)
    assert_silent(report)
    assert report.results == [("batch", "seq", "embed")]


@pytest.mark.parametrize("transform", TRANSFORMS.values(), ids=TRANSFORMS)
def test_hints_under_a_transformation(transform):
    def model(x, spec):
        nm.expect(x, spec)
        y = nm.relabel(x, "... key _")
        return (x @ y.swapaxes(-1, -2)) @ y

    right = transform(functools.partial(model, spec="... seq embed"))
    plain = str(jax.make_jaxpr(right)(X))
    assert_silent(nm.check(right, X, names=SEQ))
    assert str(jax.make_jaxpr(right)(X)) == plain and "barrier" not in plain

    wrong = transform(functools.partial(model, spec="... embed seq"))
    wrong(X)  # The trace that this leaves in JAX's caches has no hints.
    finding = the_finding(nm.check(wrong, X, names=SEQ), "clash", "nm.expect")
    assert finding.message.startswith("expect()")


def test_a_hint_under_vmap_of_a_later_axis():
    model = jax.vmap(lambda x: nm.expect(x, "batch embed"), 1, 1)
    assert_silent(nm.check(model, X, names=SEQ))


def test_a_scan_along_the_batch():
    def recur(x):
        return jax.lax.scan(lambda h, x: (jnp.tanh(h + x),) * 2, x[0] * 0, x)[1]

    assert not np.allclose(recur(X)[1], recur(X.at[0].add(1))[1])
    the_finding(
        nm.check(recur, X, names=SEQ, independent="batch"), "independent", "scan"
    )
    assert_silent(nm.check(recur, X, names="seq batch embed", independent="batch"))


def test_a_loop_keeps_the_name_that_it_steps_along():
    def model(x):
        return jax.nn.softmax(jax.lax.map(jnp.sin, x), 0)

    report = nm.check(model, X, names=SEQ, independent="batch")
    the_finding(report, "independent", "softmax")
    assert report.results == [("batch", "seq", "embed")]


def test_the_gradient_of_a_weight_may_sum_the_examples():
    def loss(params, x, axis):
        return jax.nn.log_softmax(x @ params, axis).mean()

    options = {"names": {"x": SEQ}, "independent": "batch"}
    assert_silent(nm.check(jax.grad(loss), (X[0], X, 2), **options))
    report = nm.check(jax.grad(loss), (X[0], X, 0), **options)
    the_finding(report, "independent", "log_softmax")


def test_pytrees_with_other_leaves():
    def model(params, batch, key, *, mode):
        assert mode == "train" and batch["size"] == 4
        y = batch["x"] @ params["layers"][0]["w"] + jax.random.normal(key, X.shape)
        return {"y": y, "mode": mode, "key": key}

    args = {"layers": [{"w": np.ones((4, 4), "float32")}]}, {"x": X, "size": 4}, KEY
    names = {"batch": SEQ, "params.*.w": "embed hidden"}
    report = nm.check(model, args, {"mode": "train"}, names=names)
    assert report.results == [(), ("batch", "seq", "hidden")]
    (finding,) = nm.check(
        model, args, {"mode": "train"}, names=names | {"params.*.w": "hidden embed"}
    ).findings
    assert "'hidden' comes from `params.layers.0.w`" in finding.notes


class Block(linen.Module):
    right: bool

    @linen.compact
    def __call__(self, x):
        x = x + linen.MultiHeadDotProductAttention(2)(linen.LayerNorm()(x))
        table = self.param("table", linen.initializers.normal(), (4, 4))
        return x + (table if self.right else table[:, None])


class Encoder(linen.Module):
    right: bool

    @linen.compact
    def __call__(self, x):
        return linen.Dense(3)(Block(self.right)(Block(True)(x)))


def test_flax():
    args = jax.eval_shape(Encoder(True).init, KEY, X), X
    options = {"names": [None, SEQ], "independent": "batch"}
    report = nm.check(Encoder(True).apply, args, **options)
    assert_silent(report)
    dense = report.modules[-1]
    assert (dense.path, dense.depth) == ("Encoder.Dense_0", 2)
    assert [x.names for x in dense.inputs] == [("batch", "seq", "embed")]
    report = nm.check(Encoder(False).apply, args, **options)
    assert (
        the_finding(report, "independent", "table[:, None]").module == "Encoder.Block_0"
    )


def test_nnx_keeps_its_state():
    rngs = nnx.Rngs(0)
    model = nnx.Sequential(
        nnx.Linear(4, 5, rngs=rngs),
        nnx.BatchNorm(5, rngs=rngs),
        nnx.Dropout(0.5, rngs=rngs),
    )
    before = str(nnx.state(model))
    names = {"args.0": SEQ, "layers.0.kernel": "embed hidden"}
    report = nm.check(model, X, names=names, independent="batch")
    assert [x.rule for x in report.findings] == ["independent"]
    assert report.results == [("batch", "seq", "hidden")]
    assert nm.check(model.__call__, X, names=names).results == report.results
    assert str(nnx.state(model)) == before


def test_equinox():
    def loss(model, x):
        return jax.vmap(jax.vmap(model))(x)

    mlp = eqx.nn.MLP(4, 3, 4, 1, key=KEY)
    names = {"x": SEQ, "model.layers.1.weight": "label hidden"}
    report = nm.check(loss, (mlp, X), names=names, independent="batch")
    assert_silent(report)
    assert report.results == [("batch", "seq", "label")]
    names = {"x": "embed", "layers.0.weight": "embed hidden"}
    assert [x.rule for x in nm.check(mlp, X[0, 0], names=names).findings] == ["clash"]


def test_annotations_are_names():
    def model(
        x: Float[Array, "*batch seq embed"], swap
    ) -> Float[Array, "*batch seq embed"]:
        return x.swapaxes(1, 2) if swap else x

    assert nm.check(model, (X, False)).results == [("batch", "seq", "embed")]
    the_finding(nm.check(model, (X, True)), "clash", "swapaxes")


def test_an_op_without_a_rule():
    def model(x):
        return jax.pure_callback(np.sin, x, x)

    report = nm.check(model, X, names=SEQ)
    assert [x.op for x in report.losses] == ["pure_callback"]
    assert report.results == [(None,) * 3]
