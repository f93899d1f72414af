#!/usr/bin/env python3
"""Times the CPU path beside PyTorch, torch.compile, jax.jit and NumPy on OpenBLAS.

Run it with utils/with-peers. docs/benchmarks.md gives the method. It exits with 1 if a
target is missed, and with 2 if a result is wrong or a library cannot run.
"""

import argparse
import json
import sys
from pathlib import Path
from typing import Any

from cpu import contest, environment
from cpu.limits import Limits
from cpu.table import SpeedTable
from cpu.workloads import GROUPS

WORKLOADS = {x.name: x for group in GROUPS.values() for x in group}
SETS = {name: [x.name for x in group] for name, group in GROUPS.items()}


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__,
        epilog="\n".join(f"{name}: {' '.join(x)}" for name, x in SETS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("names", nargs="*", default=["main"], help="workloads, their groups, or all")
    add("--peers", default=",".join(contest.PEERS), help="of %(default)s; or none")
    add("--threads", type=int, default=1)
    add("--rounds", type=int, default=21)
    add("--dynamic", action="store_true", help="also time ours with dynamic sizes")
    add("--json", type=Path, metavar="FILE", help="write the results there too")
    options = parser.parse_args()

    sets = SETS | {"all": [name for names in SETS.values() for name in names]}
    chosen = [name for x in options.names for name in sets.get(x, [x])]
    options.names = list(dict.fromkeys(chosen))
    options.peers = [] if options.peers == "none" else options.peers.split(",")
    if unknown := [name for name in options.names if name not in sets["all"]]:
        parser.error(f"unknown workload '{unknown[0]}'; --help lists them")
    if unknown := [name for name in options.peers if name not in contest.PEERS]:
        parser.error(f"unknown peer '{unknown[0]}'")
    if min(options.threads, options.rounds) < 1:
        parser.error("--threads and --rounds must be at least 1")
    return options


def main() -> None:
    options = parse_options()
    threads, rounds = options.threads, options.rounds
    environment.enter(threads)
    peers = {name: contest.load_peer(name, threads) for name in options.peers}
    rows: list[contest.Row] = []
    results: dict[str, Any] = {
        "processor": environment.name_processor(),
        "threads": threads,
        "rounds": rounds,
        "peers": {name: peer.version for name, peer in peers.items()},
        "speed": rows,
    }
    print(f"{results['processor']}; threads: {threads}; rounds: {rounds}; times in ms")
    for name, version in results["peers"].items():
        print(f"{name}: {version}")

    limits, table = Limits(threads), SpeedTable(list(peers), options.dynamic, threads)
    for name in options.names:
        row = contest.run(WORKLOADS[name], peers, threads, rounds, options.dynamic)
        row["limit"] = limits.measure(WORKLOADS[name])
        table.add(row)
        rows.append(row)
    if options.json:
        options.json.write_text(json.dumps(results, indent=1) + "\n")
    if missed := [row["name"] for row in rows if row["missed"]]:
        sys.exit(f"\nmissed a target: {' '.join(missed)}")


if __name__ == "__main__":
    try:
        main()
    except (ImportError, OSError, RuntimeError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
