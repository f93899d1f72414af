"""Records what PyTorch's named tensors do in random single ops.

PyTorch 2.13 removed them, so this needs an older one (2.9.1 made the file):

    python utils/record/pytorch_rules.py > test/Rules/Inputs/pytorch.jsonl

A line has the op as `named` spells it, its operands as `[names, sizes]`, and the
result likewise, or null where PyTorch raises. Cases that hit one of PyTorch's
bugs (see docs/checker/rules.md) are left out.
"""

import json
import random
import warnings
from collections.abc import Callable
from typing import Any

import torch

Case = tuple[str, str, list[Any], Callable[..., Any]]

NAMES = ["N", "C", "H", "W"]
CASES_PER_OP = 60
rng = random.Random(0)


def names(rank: int, unnamed: float = 0.3) -> list[str | None]:
    # Mostly in one order, so that operands often fit.
    chosen = (
        NAMES[len(NAMES) - rank :] if rng.random() < 0.6 else rng.sample(NAMES, rank)
    )
    return [None if rng.random() < unnamed else name for name in chosen]


def tensor(
    low: int = 0, high: int = 3, ones: float = 0.15, unnamed: float = 0.3
) -> Any:
    rank = rng.randint(low, high)
    sizes = [1 if rng.random() < ones else 2 for _ in range(rank)]
    return torch.zeros(sizes, names=names(rank, unnamed))


def dim(x: Any) -> str | int:
    own = [name for name in x.names if name]
    if rng.random() < 0.3:
        return rng.randint(-x.dim() - 1, x.dim())
    return rng.choice(own if own and rng.random() < 0.9 else NAMES)


def spell(entries: list[Any]) -> str:
    return "[" + ", ".join("*" if e is None else str(e) for e in entries) + "]"


def pattern(rank: int) -> list[str | None]:
    entries = names(rank, unnamed=0.1)
    if rng.random() < 0.5:
        start = rng.randint(0, rank)
        entries[start : rng.randint(start, rank)] = ["..."]
    return entries


def draw() -> list[Case]:
    """One case of each op."""
    x, y, cube = tensor(1), tensor(1), tensor(2, 4, ones=0, unnamed=0.1)
    a, b, keep = dim(x), dim(x), rng.random() < 0.5
    renaming, order = pattern(x.dim()), pattern(rng.randint(cube.dim(), 4))
    pair = rng.sample(NAMES, 2) if rng.random() < 0.3 else list(cube.names[-2:])
    new, other = rng.sample([*NAMES, "A", "B", "E"], 2)
    rows = [tensor(rank, rank, ones=0) for rank in (2, 2, 1, 3, 3)]
    same = [tensor(x.dim(), x.dim(), ones=0) for _ in range(2)]
    position = rng.randrange(x.dim())
    over = [a] if isinstance(a, int) or isinstance(b, int) else [a, b]
    cases: list[Case] = [
        ("add", "", [tensor(), tensor()], torch.add),
        ("clamp", "", [tensor(), tensor(), tensor()], torch.addcmul),
        ("matmul", "", [tensor(1, 4, ones=0), tensor(1, 4, ones=0)], torch.matmul),
        ("addmm", "", [tensor(0, 2), rows[0], rows[1]], torch.addmm),
        ("addmm", "", [tensor(0, 1), rows[0], rows[2]], torch.addmv),
        ("cdist", "", [rows[3], rng.choice([rows[0], rows[4]])], torch.cdist),
        (
            "sum",
            f"over {spell(over)}" + " keepdim" * keep,
            [x],
            lambda t: t.sum(over, keep),
        ),
        ("cumsum", f"over [{a}]", [x], lambda t: t.cumsum(a)),
        ("select", f"{a} at 0", [x], lambda t: t.select(a, 0)),
        ("squeeze", "", [x], torch.squeeze),
        ("rename", spell(renaming), [x], lambda t: t.rename(*renaming)),
        ("refine_names", spell(renaming), [x], lambda t: t.refine_names(*renaming)),
        ("align_to", spell(order), [cube], lambda t: t.align_to(*order)),
        ("align_as", "", [tensor(unnamed=0.1), cube], torch.Tensor.align_as),
        ("cat", f"over [{position}]", same, lambda *ts: torch.cat(ts, position)),
        ("assign", "", same, lambda out, t: torch.exp(t, out=out)),
        (
            "expand",
            f"to {[3] + [2] * y.dim()}",
            [y],
            lambda t: t.expand(3, *[2] * y.dim()),
        ),
    ]
    if isinstance(a, str) == isinstance(b, str):
        cases.append(("transpose", f"[{a}, {b}]", [x], lambda t: t.transpose(a, b)))
    if all(pair):
        first, second = pair
        parts = [(new, 2), (other, -1)]
        cases += [
            (
                "flatten",
                f"{spell(pair)} into {new}",
                [cube],
                lambda t: t.flatten(pair, new),
            ),
            (
                "unflatten",
                f"{first} into [{new} = 2, {other} = -1]",
                [cube],
                lambda t: t.unflatten(first, parts),
            ),
            (
                "diagonal",
                f"{spell(pair)} into {new}",
                [cube],
                lambda t: t.diagonal(outdim=new, dim1=first, dim2=second),
            ),
        ]
    return cases


def describe(x: Any) -> list[list[Any]]:
    return [list(x.names), list(x.shape)]


def main() -> None:
    warnings.simplefilter("ignore")
    for _ in range(CASES_PER_OP):
        for op, clauses, operands, function in draw():
            described = [describe(operand) for operand in operands]
            try:
                result = describe(function(*(operand.clone() for operand in operands)))
            except (RuntimeError, IndexError):
                result = None
            found = [name for name in result[0] if name] if result else []
            # PyTorch lets a product repeat a name, and reads `rename(None)` as
            # dropping all names.
            if len(found) == len(set(found)) and (op, clauses) != ("rename", "[*]"):
                print(
                    json.dumps([op, clauses, described, result], separators=(",", ":"))
                )


if __name__ == "__main__":
    main()
