"""A dictionary that cannot grow without bound."""

from __future__ import annotations

from typing import TypeVar

K = TypeVar("K")
V = TypeVar("V")


class Cache(dict[K, V]):
    """A dict that is cleared when it is full, so that a hit costs a plain lookup.

    Only for values that are cheap to rebuild: compiled code has caches of its own.
    """

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity

    def add(self, key: K, value: V) -> V:
        if len(self) >= self.capacity:
            self.clear()
        self[key] = value
        return value
