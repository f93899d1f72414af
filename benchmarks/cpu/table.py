"""Prints rows of results as Markdown, each as soon as it is known."""

from collections.abc import Sequence

from .contest import OURS, Row

UNITS = {"FMA": "GFLOP/s", "memory": "GB/s"}


def format_number(value: float | None, digits: str = ".2f") -> str:
    return "" if value is None else format(value, digits)


def format_time(ms: float | None) -> str:
    return format_number(ms, "#.3g" if ms and ms < 99 else ".0f")


class Table:
    def __init__(self, columns: dict[str, int]) -> None:
        """Takes each column's width, negative for text."""
        self.widths = list(columns.values())
        print()
        self.print(list(columns))
        self.print(["-" * -w if w < 0 else "-" * (w - 1) + ":" for w in self.widths])

    def print(self, cells: Sequence[str]) -> None:
        pairs = zip(cells, self.widths, strict=True)
        padded = [x.ljust(-w) if w < 0 else x.rjust(w) for x, w in pairs]
        print(f"| {' | '.join(padded)} |", flush=True)


class SpeedTable(Table):
    def __init__(self, peers: Sequence[str], dynamic: bool, threads: int) -> None:
        self.peers = peers
        self.extras = {"Dynamic": "dynamic_cost"} if dynamic else {}
        self.extras |= {"Scaling": "scaling"} if threads > 1 else {}
        super().__init__(
            {"Workload, ms": -42, **dict.fromkeys([*peers, OURS], 8), "Ratio": 5}
            | {"Target": 6, **dict.fromkeys(self.extras, 7)}
            | {"Of the limit": 20, "Missed": -14}
        )

    def add(self, row: Row) -> None:
        times = [
            min((t for k, t in row["ms"].items() if k.split("#")[0] == x), default=None)
            for x in [*self.peers, OURS]
        ]
        ratios = [row.get(key) for key in ["ratio", "target", *self.extras.values()]]
        share = ""
        if limit := row.get("limit"):
            rate = f"{limit['rate']:.0f} {UNITS[limit['kind']]}"
            share = f"{limit['ms'] / row['ms'][OURS]:.0%} of {rate}"
        self.print(
            [
                row["title"],
                *map(format_time, times),
                *map(format_number, ratios),
                share,
                ", ".join(row["missed"]),
            ]
        )


class CostTable(Table):
    def __init__(self) -> None:
        super().__init__({"Cost": -41, "Ours": 8, "Most": 5, "Unit": -5, "Missed": -6})

    def add(self, row: Row) -> None:
        value, most = (
            format_number(row["value"], ".3g"),
            format_number(row["most"], "g"),
        )
        self.print([row["title"], value, most, row["unit"], ", ".join(row["missed"])])
