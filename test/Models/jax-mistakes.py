# REQUIRES: compiler, full
# RUN: env JAX_PLATFORMS=cpu %python %s
"""Mistakes in JAX programs are found at their lines, with names on the data alone.

JAX says what is a mistake: it changes the values, or makes one example depend on another.
"""

import inspect
import re
import subprocess

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.extend.mlir import ir

N = 4
random = np.random.default_rng(0)


def normal(*shape):
    return random.normal(size=shape).astype("float32")


def check(function, arguments, names, options=""):
    """The findings and all that is said, with `names` on the first arguments."""
    module = jax.jit(function, keep_unused=True).lower(*arguments).compiler_ir()
    attributes = [f"{{named.dims = #named.dims<{x}>}}" for x in names]
    attributes += ["{}"] * (len(arguments) - len(names))
    with module.context as context:
        context.allow_unregistered_dialects = True
        main = ir.SymbolTable(module.operation)["main"]
        main.attributes["arg_attrs"] = ir.Attribute.parse(f"[{', '.join(attributes)}]")
    text = module.operation.get_asm(print_generic_op_form=True, enable_debug_info=True)
    command = ["named-opt", "--allow-unregistered-dialect", f"--named-verify={options}"]
    result = subprocess.run(command, input=text, capture_output=True, text=True)
    assert result.returncode in (0, 1), result.stderr
    return re.findall(
        r"^\S*: (?:error|warning): .*", result.stderr, re.M
    ), result.stderr


def attention(x, keep, wq, wk, wv, mistake=None):
    def split(y):
        if mistake == "split":
            return y.reshape(N, N, N, N)
        return y.reshape(N, N, N, N).swapaxes(1, 2)

    scores = split(x @ wq) @ split(x @ wk).swapaxes(2, 3) / 16
    mask = keep[:, None, None, :]
    if mistake == "mask":
        mask = keep[:, None, :, None]
    scores = jnp.where(mask, scores, -1e9)
    weights = jax.nn.softmax(scores, -1)
    if mistake == "softmax":
        weights = weights.swapaxes(2, 3)
    heads = weights @ split(x @ wv)
    merged = heads.swapaxes(1, 2).reshape(x.shape)
    if mistake == "merge":
        merged = heads.reshape(x.shape)
    return x + merged


arguments = [normal(N, N, N * N), np.tri(N, dtype=bool)]
arguments += [normal(N * N, N * N) for _ in "qkv"]
names = ["batch, seq, embed", "batch, seq"]
lines, first = inspect.getsourcelines(attention)
for mistake in ["split", "mask", "softmax", "merge"]:
    wrong = jax.tree_util.Partial(attention, mistake=mistake)
    assert not np.allclose(wrong(*arguments), attention(*arguments), atol=0.01)
    found, said = check(wrong, arguments, names)
    assert len(found) == 1 and "jax-mistakes.py" in found[0].split(":")[0], (
        mistake,
        said,
    )
    line = first + next(i for i, x in enumerate(lines, 1) if f'"{mistake}"' in x)
    assert f"jax-mistakes.py:{line}:" in said, (mistake, line, said)


def gradient(function):
    return jax.grad(lambda *xs: (function(*xs) ** 2).mean(), argnums=(0, 2, 3, 4))


for right in [attention, gradient(attention), gradient(jax.checkpoint(attention))]:
    assert check(right, arguments, names) == ([], "")


# Each repair is the program on its right.
x, v = normal(N, N, N), normal(N, N)
for wrong, right, shape in [
    (lambda x, v: x - x.mean(2), lambda x, v: x - x.mean(2, keepdims=True), "A, B, 1"),
    (lambda x, v: x * v, lambda x, v: x * v.T[:, None], "A, 1, C"),
    (lambda x, v: v.sum(1)[:, None] + x, lambda x, v: v.sum(1) + x, "1, 1, C"),
]:
    found, said = check(wrong, [x, v], ["A, B, C", "C, A"])
    assert len(found) == 1 and f"from [{shape}] makes the names fit" in said, said
    assert "transposing" not in said and "write '*'" not in said, said
    assert check(right, [x, v], ["A, B, C", "C, A"]) == ([], "")


def step(state, x):
    state = jnp.tanh(state + x)
    return state, state


def unrolled(xs):
    state, states = 0, []
    for x in xs:
        state, y = step(state, x)
        states.append(y)
    return jnp.stack(states)


def along(axis):
    """Programs that keep the shape, and make the points of `axis` meet."""

    def first(function):
        return lambda x: jnp.moveaxis(function(jnp.moveaxis(x, axis, 0)), 0, axis)

    return [
        lambda x: x - x.mean(axis, keepdims=True),
        lambda x: jax.nn.softmax(x, axis),
        lambda x: jnp.cumsum(x, axis),
        lambda x: jnp.sort(x, axis),
        lambda x: jnp.roll(x, 1, axis),
        lambda x: jnp.take_along_axis(x, (x > 0).astype(int), axis),
        lambda x: jnp.fft.fft(x, axis=axis).real,
        first(lambda x: x - x[0]),
        first(lambda x: lax.scan(step, jnp.zeros((N, N)), x)[1]),
        first(unrolled),
        first(lambda x: jnp.einsum("aij,bij,bkl->akl", x, x, x)),
    ]


x = normal(N, N, N)
changed = np.concatenate([x[:1] + 9 * normal(1, N, N), x[1:]])
for index, function in enumerate(
    [
        *along(0),
        *along(1),
        lambda x: x - x.mean(),
        lambda x: x[jnp.arange(N), x[:, 0].argmax(1)],
        lambda x: x.reshape(N * N, N)[jnp.arange(N) * N + x[:, 0].argmax(1)],
        lambda x: lax.map(lambda one: one @ one.T @ one, x),
        lambda x: jnp.stack([jnp.tanh(one) for one in x]),
        lambda x: x + jnp.zeros_like(x[0]),
        lambda x: jax.nn.softmax(x.reshape(N * N, N), -1).reshape(x.shape),
        lambda x: jax.nn.softmax(x.reshape(N * N, N), 0).reshape(x.shape),
    ]
):
    mixes = not np.allclose(function(x)[1:], function(changed)[1:], atol=1e-4)
    found, said = check(function, [x], ["batch, seq, embed"], "independent=batch")
    assert len(found) == mixes, (index, mixes, said)
    assert all(x.endswith("[independent]") for x in found), (index, said)
