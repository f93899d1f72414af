"""A dictionary that cannot grow without bound."""

from __future__ import annotations

from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Cache(dict[K, V]):
    """Starts afresh when it is full, so that a hit costs a plain look-up.

    Only for what is cheap to make again: compiled code has caches of its own.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity

    def add(self, key: K, value: V) -> V:
        if len(self) >= self.capacity:
            self.clear()
        self[key] = value
        return value
