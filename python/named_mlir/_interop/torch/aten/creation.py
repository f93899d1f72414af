"""Ops that make a tensor, of constants or of random values."""

from __future__ import annotations

from typing import Any

from .importer import Importer, TensorMeta, Value, convert_each, converts


def _filled(value: str, g: Importer, x: Any = None, size: Any = None) -> Value:
    return g.full(int(value), g.out)


def _filled_like(value: str, g: Importer, x: Value) -> Value:
    return fill(g, x, int(value))


def _sampled(op: str, g: Importer, x: Any = None, size: Any = None) -> Value:
    return g.op(op, result=g.out, seed=g.take_seed())


convert_each("new_ones=1 new_zeros=0 ones=1 zeros=0", _filled)
convert_each("ones_like=1 zero=0 zeros_like=0", _filled_like)
convert_each("rand rand_like=rand randn randn_like=randn", _sampled)


@converts("empty empty_like empty_permuted empty_strided new_empty new_empty_strided")
def empty(g: Importer, x: Any = None, **layout: Any) -> Value:
    return g.op("empty", result=g.out)


@converts("full new_full")
def full(g: Importer, fill_value: float, x: Any = None, size: Any = None) -> Value:
    return g.full(fill_value, g.out)


@converts("scalar_tensor")
def scalar_tensor(g: Importer, s: float) -> Value:
    return g.full(s, g.out)


@converts("fill")
def fill(g: Importer, x: Value, value: Any) -> Value:
    if not isinstance(value, Value):
        value = g.full(value, TensorMeta(g.out.element, ()))
    return g.op("expand_as", value, x)


@converts("full_like")
def full_like(g: Importer, x: Value, fill_value: float) -> Value:
    return fill(g, x, fill_value)


@converts("arange")
def arange(g: Importer, end: float, start: float = 0, step: float = 1) -> Value:
    (size,) = g.out.shape
    if not isinstance(start, float) and not isinstance(step, float):
        return g.arange(size, start, step)
    return g.op("add", g.op("mul", g.cast(g.arange(size), "f64"), step), start)


@converts("linspace")
def linspace(g: Importer, start: Any, end: Any, steps: int) -> Value:
    return g.op("linspace", start, end, result=g.out)


@converts("eye")
def eye(g: Importer, n: int, m: int = 0) -> Value:
    return g.op("eye", result=g.out)


@converts("bernoulli")
def bernoulli(g: Importer, x: Value, p: Any = None) -> Value:
    return g.op("bernoulli", x, x if p is None else p, seed=g.take_seed())


@converts("uniform")
def uniform(g: Importer, x: Value, to: float = 1, **low: float) -> Value:
    return g.op("uniform", x, low.get("from", 0), to, seed=g.take_seed())


@converts("normal normal_functional")
def normal(
    g: Importer, x: Any = None, mean: Any = 0, std: Any = 1, size: Any = None
) -> Value:
    return g.op("normal", x or empty(g), mean, std, seed=g.take_seed())


@converts("exponential")
def exponential(g: Importer, x: Value, lambd: float = 1) -> Value:
    return g.op("exponential", x, lambd, seed=g.take_seed())


@converts("cauchy")
def cauchy(g: Importer, x: Value, median: float = 0, sigma: float = 1) -> Value:
    return g.op("cauchy", x, median, sigma, seed=g.take_seed())


@converts("geometric")
def geometric(g: Importer, x: Value, p: float) -> Value:
    return g.op("geometric", x, p, seed=g.take_seed())


@converts("log_normal")
def log_normal(g: Importer, x: Value, mean: float = 1, std: float = 2) -> Value:
    return g.op("log_normal", x, mean, std, seed=g.take_seed())


@converts("randperm")
def randperm(g: Importer, n: int) -> Value:
    return g.op("randperm", result=g.out._replace(element="i64"), seed=g.take_seed())


@converts("multinomial")
def multinomial(
    g: Importer, x: Value, num_samples: int, replacement: bool = False
) -> Value:
    clauses: dict[str, Any] = {"samples": num_samples, "replacement": replacement}
    return g.op("multinomial", x, dims=(-1,), **clauses, seed=g.take_seed())


@converts("randint randint_like")
def randint(
    g: Importer, high: int, low: int = 0, x: Any = None, size: Any = None
) -> Value:
    return g.op("randint", empty(g), low, high, seed=g.take_seed())


@converts("native_dropout")
def dropout(g: Importer, x: Value, p: float, train: bool | None) -> list[Value]:
    p = 0 if train is False else float(p)
    like = g.op("empty", result=g.outs[1])
    kept = g.op("bernoulli", like, 1 - p, seed=g.take_seed())
    return [g.op("where", kept, g.op("mul", x, 1 / (1 - p) if p < 1 else 0), 0), kept]
