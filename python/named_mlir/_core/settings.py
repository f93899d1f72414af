"""Process-wide settings and statistics."""

from __future__ import annotations

from .. import _native


def get_num_threads() -> int:
    """The most threads that one call uses on the CPU."""
    return _native.get_num_threads()


def set_num_threads(count: int) -> None:
    """Sets the number of threads. The default follows the
    [environment](docs/tools/command-line.md#environment)."""
    _native.set_num_threads(count)


def cache_info() -> dict[str, int]:
    """How many programs were `compiled`, and found: `memory_hits` and `disk_hits`."""
    return _native.cache_info()
