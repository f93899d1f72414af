"""The step of examples/train.py, written for PyTorch and for JAX.

Each takes the weights as arrays, and gives a function from a batch to its loss, which
also updates them.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

from numpy.typing import NDArray

Step = Callable[[NDArray[Any]], float]
Arrays = Mapping[str, NDArray[Any]]
#: Adam's rate, betas and epsilon.
Settings = tuple[float, tuple[float, float], float]


def _count_layers(weights: Mapping[str, Any]) -> int:
    return sum(key.endswith(".out") for key in weights)


def with_torch(arrays: Arrays, settings: Settings) -> Step:
    import torch
    import torch.nn.functional as F

    w = {key: torch.tensor(array, requires_grad=True) for key, array in arrays.items()}
    optimiser = torch.optim.Adam(w.values(), *settings, fused=True)

    def normalise(key: str, x: Any) -> Any:
        return F.layer_norm(x, x.shape[-1:], w[f"{key}.scale"], w[f"{key}.bias"])

    def split_heads(y: Any, weight: Any) -> Any:
        return (y @ weight.flatten(1)).unflatten(-1, weight.shape[1:]).transpose(1, 2)

    def run_block(n: int, x: Any) -> Any:
        y = normalise(f"{n}.norm1", x)
        q, k, v = (split_heads(y, w[f"{n}.{key}"]) for key in ("query", "key", "value"))
        mixed = F.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + mixed.transpose(1, 2).flatten(2) @ w[f"{n}.out"].flatten(0, 1)
        y = F.linear(normalise(f"{n}.norm2", x), w[f"{n}.up"].T, w[f"{n}.up.bias"])
        return x + F.linear(F.gelu(y), w[f"{n}.down"].T, w[f"{n}.down.bias"])

    def find_loss(text: Any) -> Any:
        x = F.embedding(text[:, :-1], w["tokens"]) + w["positions"]
        for n in range(_count_layers(w)):
            x = run_block(n, x)
        logits = F.linear(normalise("norm", x), w["tokens"])
        return F.cross_entropy(logits.flatten(0, 1), text[:, 1:].flatten())

    def step(batch: NDArray[Any]) -> float:
        with torch.enable_grad():
            loss = find_loss(torch.from_numpy(batch))
        loss.backward()
        optimiser.step()
        optimiser.zero_grad()
        return float(loss.item())

    return step


def with_jax(arrays: Arrays, settings: Settings) -> Step:
    import jax
    import jax.numpy as jnp

    rate, (beta1, beta2), eps = settings

    def normalise(w: Any, key: str, x: Any) -> Any:
        x = (x - x.mean(-1, keepdims=True)) * jax.lax.rsqrt(
            x.var(-1, keepdims=True) + 1e-5
        )
        return x * w[f"{key}.scale"] + w[f"{key}.bias"]

    def run_block(w: Any, n: int, x: Any) -> Any:
        y = normalise(w, f"{n}.norm1", x)
        q, k, v = (
            jnp.tensordot(y, w[f"{n}.{i}"], 1) for i in ("query", "key", "value")
        )
        mixed = jax.nn.dot_product_attention(q, k, v, is_causal=True)
        x = x + jnp.tensordot(mixed, w[f"{n}.out"], 2)
        y = normalise(w, f"{n}.norm2", x) @ w[f"{n}.up"] + w[f"{n}.up.bias"]
        y = jax.nn.gelu(y, approximate=False)
        return x + y @ w[f"{n}.down"] + w[f"{n}.down.bias"]

    def find_loss(w: Any, text: Any) -> Any:
        x = w["tokens"][text[:, :-1]] + w["positions"]
        for n in range(_count_layers(w)):
            x = run_block(w, n, x)
        logs = jax.nn.log_softmax(normalise(w, "norm", x) @ w["tokens"].T)
        return -jnp.take_along_axis(logs, text[:, 1:, None], -1).mean()

    def update(state: Any, text: Any) -> Any:
        w, first, second, steps = state
        loss, g = jax.value_and_grad(find_loss)(w, text)
        steps += 1
        first = jax.tree.map(lambda m, g: beta1 * m + (1 - beta1) * g, first, g)
        second = jax.tree.map(lambda v, g: beta2 * v + (1 - beta2) * g * g, second, g)
        size, bias = rate / (1 - beta1**steps), jax.lax.rsqrt(1 - beta2**steps)
        w = jax.tree.map(
            lambda w, m, v: w - size * m / (jnp.sqrt(v) * bias + eps), w, first, second
        )
        return (w, first, second, steps), loss

    compiled = jax.jit(update, donate_argnums=0)
    weights = jax.tree.map(jnp.array, dict(arrays))
    zeros = [jax.tree.map(jnp.zeros_like, weights) for _ in range(2)]
    state = (weights, *zeros, jnp.float32(0))

    def step(batch: NDArray[Any]) -> float:
        nonlocal state
        state, loss = jax.block_until_ready(compiled(state, batch))
        return float(loss)

    return step
