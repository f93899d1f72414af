"""Once the cache is full, further compilations take no more memory."""

from pathlib import Path

import numpy as np
import pytest

from native_checks import ADD, build, call

pytestmark = [
    pytest.mark.parametrize("target", ["cpu", "cuda-emulated"]),
    pytest.mark.full,
    pytest.mark.own_process(NAMED_CACHE_SIZE="0"),
]


x = np.ones((2, 2), "f4")


def find_peaks(numbers):
    """The most resident pages and the most mappings while these are compiled."""
    samples = []
    for number in numbers:
        call(build(ADD.replace("N,", f"N{number},")), x, x)
        pages = int(Path("/proc/self/statm").read_text().split()[1])
        samples.append((pages, Path("/proc/self/maps").read_text().count("\n")))
    return np.max(samples, axis=0)


def test_memory_and_mappings_stay_bounded():
    before = find_peaks(range(800))
    after = find_peaks(range(800, 2000))
    # A page or a mapping for each function would be 1,200.
    assert (after - before < 600).all(), (before, after)
