# REQUIRES: compiler, full
# RUN: env JAX_PLATFORMS=cpu JAX_NUM_CPU_DEVICES=2 %python %s
"""Names flow through the StableHLO that JAX exports.

Each name has its own size, so the shapes that JAX finds tell which names are right.
"""

import math
import re

import jax
import jax.numpy as jnp
from jax import lax
from jax.extend.mlir import ir
from jax.interpreters import mlir

from Support.foreign import check_passes, find_names, opt
from Support.tools import run

SIZES = dict(
    zip("BTSEHDFXYC", [2, 3, 5, 7, 11, 13, 17, 19, 23, 29], strict=True), K=4, L=6
)


def export(function, arguments, sizes):
    """The generic form of `function`, with names on its arguments."""
    shapes = [tuple(sizes[name] for name in names) for names in arguments]
    specs = [jax.ShapeDtypeStruct(shape, "float32") for shape in shapes]
    exported = jax.export.export(jax.jit(function, keep_unused=True))(*specs)
    with mlir.make_ir_context() as context:
        context.allow_unregistered_dialects = True
        module = ir.Module.parse(exported.mlir_module())
        ir.SymbolTable(module.operation)["main"].attributes["arg_attrs"] = (
            ir.Attribute.parse(
                "[{}]".format(
                    ", ".join(
                        f"{{named.dims = #named.dims<{', '.join(names)}>}}"
                        for names in arguments
                    )
                )
            )
        )
        text = module.operation.get_asm(print_generic_op_form=True)
    return text, exported.out_avals[0].shape


def check(function, arguments, expected, sizes=SIZES):
    # The negation gives `--named-infer` a type to write, whatever the other ops.
    text, shape = export(lambda x, *rest: function(-x, *rest), arguments.split(), sizes)
    dims = re.findall(r"\(.*?\)|\S", expected)
    for dim, size in zip(dims, shape, strict=True):
        factors = [sizes[name] for name in re.findall(r"\w", dim)]
        assert dim == "*" or math.prod(factors) == size, (expected, shape)
    check_passes(text)
    opt(text, "--named-verify=strict")

    # The result of `main` comes from the last op before its return.
    before = text[: text.index('"func.return"')].count("\n")
    names = find_names(text)
    assert names[max(line for line in names if line <= before)] == dims, text


def attention(x, memory, wq, wk, wv, wo):
    q = jnp.einsum("bte,ehd->bhtd", x, wq)
    k = jnp.einsum("bse,ehd->bhsd", memory, wk)
    v = jnp.einsum("bse,ehd->bhsd", memory, wv)
    weights = jax.nn.softmax(q @ k.swapaxes(-1, -2) / 8)
    return x + jnp.einsum("bhtd,hde->bte", weights @ v, wo)


def layer(x, scale, w, b):
    normal = (x - x.mean(-1, keepdims=True)) * lax.rsqrt(x.var(-1, keepdims=True))
    return jax.nn.gelu(normal * scale @ w + b, approximate=False)


def convolve(x, w):
    layout = ("NHWC", "HWIO", "NHWC")
    y = lax.conv_general_dilated(x, w, (1, 1), "SAME", dimension_numbers=layout)
    return jax.nn.relu(y)


def descend(x, w):
    return w - jax.grad(lambda w: convolve(x, w).sum())(w)


def depthwise(x):
    layout = ("NHWC", "HWIO", "NHWC")
    w = jnp.arange(9.0 * 29).reshape(3, 3, 1, 29)
    return lax.conv_general_dilated(
        x, w, (1, 1), "SAME", dimension_numbers=layout, feature_group_count=29
    )


def pool(x):
    return lax.reduce_window(x, -jnp.inf, lax.max, (1, 2, 2, 1), (1, 2, 2, 1), "VALID")


def recur(xs, w):
    def advance(state, x):
        state = jnp.tanh(state + x @ w)
        return state, state

    return -lax.scan(advance, jnp.zeros((2, 17)), xs)[0]


def embed(table, ids):
    return table[ids.astype(int)]


def pick(x, labels):
    return jnp.take_along_axis(x, labels.astype(int)[..., None], -1)[..., 0]


def step(function):
    """A step of gradient descent on the first argument."""
    gradient = jax.grad(lambda *arguments: function(*arguments).var())
    return lambda x, *rest: x - gradient(x, *rest)


MESH = jax.sharding.Mesh(jax.devices()[:2], ["devices"])
BY_BATCH = jax.sharding.PartitionSpec("devices")


def constrain(x):
    return lax.with_sharding_constraint(x, jax.sharding.NamedSharding(MESH, BY_BATCH))


def on_each_device(x, w):
    specs = BY_BATCH, jax.sharding.PartitionSpec()
    return jax.shard_map(jnp.matmul, mesh=MESH, in_specs=specs, out_specs=BY_BATCH)(
        x, w
    )


check(attention, "BTE BSE EHD EHD EHD HDE", "B T E")
check(layer, "BTE E EF F", "B T F")
check(convolve, "BXYC KLCF", "B X Y F")
check(descend, "BXYC KLCF", "K L C F")
check(depthwise, "BXYC", "B X Y C")
check(jax.grad(lambda x: pool(x).sum()), "BXYC", "B X Y C")
check(lambda x: x.reshape(2, 3, -1), "BTHD", "B T (H D)")
check(lambda x: x[:, None].transpose(3, 1, 0, 2), "BTE", "E * B T")
check(lambda x: jnp.concatenate([x[:, 1:], x[:, :1]], 1), "BTE", "B T E")
check(lambda x: jnp.where(x > 0, x, 0).max(1), "BTE", "B E")
check(lambda x: jnp.cumsum(jnp.sort(x, 1), 2), "BTE", "B T E")
check(lambda gate, x: gate[:, :1] * x, "BE BD", "B D")
check(lambda x: x.argmax(1), "BTE", "B E")
check(lambda x: x @ x.swapaxes(1, 2), "BTE", "B T T")
check(lambda x: lax.top_k(x, 7)[0], "BTE", "B T E")
check(lambda x: abs(jnp.fft.rfft(x)), "BTE", "B T *")
check(embed, "HE BT", "B T E")
check(step(embed), "HE BT", "H E")
check(pick, "BTH BT", "B T")
check(step(pick), "BTH BT", "B T H")
check(recur, "TBE EF", "B F")
check(lambda x: lax.cond(x.sum() > 0, jnp.sin, jnp.cos, x), "BT", "B T")
check(lambda x: x + jax.random.normal(jax.random.key(0), x.shape), "BT", "B T")
check(lax.optimization_barrier, "BT", "B T")
check(lax.composite(jnp.transpose, "my.transpose"), "BT", "T B")
check(constrain, "BT", "B T")
check(on_each_device, "KE EF", "K F")
(batch,) = jax.export.symbolic_shape("batch")
check(layer, "BTE E EF F", "B T F", SIZES | {"B": batch})
check(embed, "HE BT", "B T E", SIZES | {"B": batch})

# With equal sizes, JAX lets these through.
for function, arguments, message in [
    (lambda x, b: x + b, "BTE T", "matches 'E' .* with 'T'"),
    (lambda x: x - x.mean(1), "BT", "matches 'T' .* with 'B'"),
    (lambda x, w: x @ w, "BE FE", "sums over differently named"),
    (convolve, "BCXY KLCF", "sums over differently named"),
]:
    text, _ = export(function, arguments.split(), dict.fromkeys(SIZES, 4))
    flags = "--allow-unregistered-dialect", "--named-verify=strict"
    said = run("named-opt", *flags, input=text.encode(), status=1)
    assert re.search(message, said) and said.count("error: ") == 1, said
