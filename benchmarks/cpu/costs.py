"""Judges the time to compile, and attention's memory, from fresh processes."""

import json
import os
import statistics
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from environment import with_usual_heap
from timing import get_ratio

from .contest import Row
from .probes import FORMS

MOST_STARTS = 5
SHORT, LONG = 2048, 8192
# Four times the tokens would take 16 times the memory if all scores were held.
MOST_GROWTH = 5.0


def probe(*arguments: object, **variables: str) -> dict[str, float]:
    paths = [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")]
    variables["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    command = [sys.executable, "-m", "cpu.probes", *map(str, arguments)]
    output = subprocess.check_output(command, env=with_usual_heap() | variables)
    result: dict[str, float] = json.loads(output)
    return result


def make_row(
    name: str, title: str, value: float, unit: str, most: float | None = None
) -> Row:
    missed = ["cost"] if most is not None and value > most else []
    row: dict[str, Any] = {"name": name, "title": title, "value": value, "unit": unit}
    return row | {"most": most, "missed": missed}


def time_start(blocks: int, cache: str, is_cached: bool = False) -> dict[str, float]:
    result = probe(
        "start", blocks, NAMED_CACHE_DIR=cache, NAMED_CACHE_SIZE=f"{1 << 28}"
    )
    if bool(result["compiled"]) == is_cached:
        raise RuntimeError(f"a start compiled {result['compiled']} programs")
    return result


def measure_compiling(rounds: int) -> Iterator[Row]:
    starts = []
    for _ in range(min(rounds, MOST_STARTS)):
        with tempfile.TemporaryDirectory() as folder:
            one, twelve = f"{folder}/1", f"{folder}/12"
            starts.append(
                [time_start(1, one), time_start(12, twelve), time_start(1, one, True)]
            )
    single, stacked, cached = ([x[i]["first"] for x in starts] for i in range(3))
    warm = [[x[i]["second"] for x in starts] for i in range(2)]
    for title, seconds, most in [
        ("GPT-2 block, first call", single, 1.5),
        ("  with its code on disk", cached, 0.1),
        ("  second call", warm[0], None),
        ("twelve blocks, first call", stacked, None),
        ("  second call", warm[1], None),
    ]:
        yield make_row("compile", title, statistics.median(seconds), "s", most)
    ratio = get_ratio(stacked, single)
    yield make_row("compile", "  first call over one block's", ratio, "times", 2)
    compiling = [[x[i]["first"] - x[i]["second"] for x in starts] for i in (1, 0)]
    title = "  the same, each less its second call"
    yield make_row("compile", title, get_ratio(*compiling), "times")


def measure_memory(rounds: int) -> Iterator[Row]:
    for form in FORMS:
        short, long = (probe("memory", form, n)["bytes"] / 2**20 for n in (SHORT, LONG))
        yield make_row("memory", f"attention, {form}, {SHORT} tokens", short, "MiB")
        yield make_row("memory", f"  {LONG} tokens", long, "MiB")
        yield make_row("memory", "  growth", long / short, "times", MOST_GROWTH)


COSTS = {"compile": measure_compiling, "memory": measure_memory}
