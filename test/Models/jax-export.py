# REQUIRES: compiler, full
# RUN: env JAX_PLATFORMS=cpu %python %s
"""Names flow through the StableHLO that JAX exports.

Each name has its own size, so the shapes that JAX finds tell which names are right.
"""

import re

import jax
import jax.numpy as jnp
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
    exported = jax.export.export(jax.jit(function))(*specs)
    with mlir.make_ir_context() as context:
        context.allow_unregistered_dialects = True
        module = ir.Module.parse(exported.mlir_module())
        module.body.operations[0].attributes["arg_attrs"] = ir.Attribute.parse(
            "[{}]".format(
                ", ".join(
                    f"{{named.dims = #named.dims<{', '.join(names)}>}}"
                    for names in arguments
                )
            )
        )
        text = module.operation.get_asm(print_generic_op_form=True)
    return text, exported.out_avals[0].shape


def check(function, arguments, expected, strict=True, sizes=SIZES):
    text, shape = export(function, arguments.split(), sizes)
    for name, size in zip(expected, shape, strict=True):
        assert name == "*" or sizes[name] == size, (expected, shape)
    check_passes(text)
    if strict:
        opt(text, "--named-verify=strict")

    # The result of `main` comes from the last op before its return.
    before = text[: text.index('"func.return"')].count("\n")
    names = find_names(text)
    assert names[max(line for line in names if line <= before)] == list(expected), text


def attention(x, memory, wq, wk, wv, wo):
    q = jnp.einsum("bte,ehd->bhtd", x, wq)
    k = jnp.einsum("bse,ehd->bhsd", memory, wk)
    v = jnp.einsum("bse,ehd->bhsd", memory, wv)
    weights = jax.nn.softmax(q @ k.swapaxes(-1, -2) / 8)
    return x + jnp.einsum("bhtd,hde->bte", weights @ v, wo)


def layer(x, scale, w, b):
    normal = (x - x.mean(-1, keepdims=True)) * jax.lax.rsqrt(x.var(-1, keepdims=True))
    return jax.nn.gelu(normal * scale @ w + b, approximate=False)


def convolve(x, w):
    layout = ("NHWC", "HWIO", "NHWC")
    y = jax.lax.conv_general_dilated(x, w, (1, 1), "SAME", dimension_numbers=layout)
    return jax.nn.relu(y)


def descend(x, w):
    return w - jax.grad(lambda w: convolve(x, w).sum())(w)


check(attention, "BTE BSE EHD EHD EHD HDE", "BTE")
check(layer, "BTE E EF F", "BTF")
check(convolve, "BXYC KLCF", "BXYF")
check(lambda x: x.reshape(2, 3, -1), "BTHD", "BT*")
check(lambda x: x[:, None].transpose(3, 1, 0, 2), "BTE", "E*BT")
check(lambda x: jnp.concatenate([x[:, 1:], x[:, :1]], 1), "BTE", "BTE")
check(lambda x: jnp.where(x > 0, x, 0).max(1), "BTE", "BE")
check(lambda x: jnp.cumsum(jnp.sort(x, 1), 2), "BTE", "BTE")
check(lambda gate, x: gate[:, :1] * x, "BE BD", "BD")
check(descend, "BXYC KLCF", "KLCF", strict=False)
check(lambda x: x.argmax(1), "BTE", "BE", strict=False)
check(lambda x: x @ x.swapaxes(1, 2), "BTE", "B**", strict=False)
(batch,) = jax.export.symbolic_shape("batch")
check(layer, "BTE E EF F", "BTF", strict=False, sizes=SIZES | {"B": batch})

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
