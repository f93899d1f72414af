"""Matmul and other contractions."""

from __future__ import annotations

from typing import Any

from .importer import Importer, Value, converts


@converts("bmm dot mm mv")
def matmul(g: Importer, x: Value, **other: Value) -> Value:
    (right,) = other.values()
    return g.op("matmul", x, right)


@converts("addmm addmv baddbmm")
def addmm(
    g: Importer, x: Value, beta: float = 1, alpha: float = 1, **factors: Value
) -> Value:
    left, right = factors.values()
    scales = {"beta": beta, "alpha": alpha}
    given: Any = {key: float(value) for key, value in scales.items() if value != 1}
    return g.op("addmm", x, left, right, **given)


@converts("_cdist_forward _euclidean_dist")
def cdist(
    g: Importer, x1: Value, x2: Value, p: float = 2, compute_mode: int | None = None
) -> Value:
    return g.op("cdist", x1, x2, p=float(p), by_differences=compute_mode == 2)
