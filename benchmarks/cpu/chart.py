#!/usr/bin/env python3
"""Draws the results of `compare.py --json` as bars on a logarithmic scale, in SVG."""

import argparse
import json
import math
from collections.abc import Iterator, Sequence
from html import escape
from pathlib import Path
from typing import Any

WIDTH, LEFT, RIGHT, TOP, PITCH = 860, 290, 720, 84, 24
INK, FAINT, GRID = "#1f2328", "#59636e", "#d8dee4"
MET, SHORT, SLOWER = "#2166ac", "#92c5de", "#d6604d"
LEGEND = {MET: "faster", SHORT: "faster, but under the target", SLOWER: "slower"}
PEERS = {"torch": "PyTorch", "inductor": "Inductor", "xla": "XLA", "numpy": "NumPy"}


def text(x: float, y: float, words: str, anchor: str = "start", ink: str = INK) -> str:
    place = f'x="{x:.1f}" y="{y + 4}" text-anchor="{anchor}"'
    return f'<text {place} fill="{ink}">{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, fill: str) -> str:
    size = f'width="{width:.1f}" height="{height}"'
    return f'<rect x="{x:.1f}" y="{y}" {size} fill="{fill}"/>'


def choose_colour(row: dict[str, Any]) -> str:
    if row["ratio"] < 1:
        return SLOWER
    return SHORT if row["ratio"] < (row["target"] or 0) else MET


def draw_bars(rows: Sequence[dict[str, Any]]) -> Iterator[str]:
    values = [math.log2(row[k]) for row in rows for k in ("ratio", "target") if row[k]]
    low, high = math.floor(min(-1, *values)), math.ceil(max(1, *values))

    def place(ratio: float) -> float:
        return LEFT + (RIGHT - LEFT) * (math.log2(ratio) - low) / (high - low)

    height = PITCH * len(rows)
    for power in range(low, high + 1):
        x = place(2.0**power)
        yield box(x - 0.5, TOP, 1, height, GRID if power else FAINT)
        yield text(x, TOP + height + 14, f"{2.0**power:g}\u00d7", "middle", FAINT)
    for index, row in enumerate(rows):
        y = TOP + PITCH * index + PITCH // 2
        start, end = sorted([place(1), place(row["ratio"])])
        yield text(LEFT - 12, y, row["title"], "end")
        yield box(start, y - 7, max(end - start, 1), 14, choose_colour(row))
        if row["target"]:
            yield box(place(row["target"]) - 1, y - 10, 2, 20, INK)
        yield text(RIGHT + 50, y, f"{row['ratio']:.2f}\u00d7", "end")
        yield text(RIGHT + 58, y, PEERS[row["peer"]], ink=FAINT)


def draw_legend() -> Iterator[str]:
    x, y = LEFT, TOP - 18
    for colour, meaning in [*LEGEND.items(), (INK, "target")]:
        width = 2 if colour == INK else 12
        yield box(x, y - 6, width, 12, colour)
        yield text(x + width + 5, y, meaning, ink=FAINT)
        x += 36 + 7 * len(meaning)


def draw(results: dict[str, Any]) -> str:
    rows = [row for row in results["speed"] if row["ratio"]]
    if not rows:
        raise ValueError("there is no comparison with a peer")
    threads, height = results["threads"], TOP + PITCH * len(rows) + 34
    title = "The fastest peer's time over ours"
    machine = f"{threads} thread{'s' * (threads > 1)} on {results['processor']}"
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {height}" '
            'font-family="sans-serif" font-size="12" role="img">',
            f"<title>{escape(title)}</title>",
            box(0, 0, WIDTH, height, "#ffffff"),
            f'<g font-size="15" font-weight="bold">{text(16, 20, title)}</g>',
            text(16, 40, machine, ink=FAINT),
            *draw_legend(),
            *draw_bars(rows),
            "</svg>\n",
        ]
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="the JSON file to read")
    parser.add_argument("chart", type=Path, help="the SVG file to write")
    options = parser.parse_args()
    try:
        chart = draw(json.loads(options.results.read_bytes()))
        options.chart.write_text(chart, "utf-8")
    except (KeyError, TypeError):
        parser.error(f"{options.results} is not from compare.py")
    except (OSError, ValueError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
