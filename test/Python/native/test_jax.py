"""One process with JAX, which has an LLVM and an MLIR of its own."""

import pytest
from numpy.testing import assert_array_equal

from native_checks import ADD, build, refuse, share

pytestmark = [pytest.mark.full, pytest.mark.own_process(JAX_PLATFORMS="cpu")]


def test_dlpack_in_both_directions():
    import jax
    import jax.numpy as jnp

    x = jax.jit(jnp.sin)(jnp.arange(12.0).reshape(3, 4))
    array = share(x)
    assert array.address == x.unsafe_buffer_pointer() and not array.writable
    refuse("read-only", array.assign, array.copy("cpu"))
    assert share(x.astype(jnp.bfloat16)).dtype == "bf16"

    (result,) = build(ADD, optimize=True)([array, array], False)
    y = jnp.from_dlpack(result)
    assert y.unsafe_buffer_pointer() == result.address
    assert_array_equal(jax.jit(jnp.negative)(y), -2 * x)
    assert_array_equal(jnp.from_dlpack(array), x)

    # These are dropped during the exit.
    jax.kept = y, array
