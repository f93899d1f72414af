#!/usr/bin/env python3
"""Times the CPU path beside PyTorch, torch.compile, jax.jit and NumPy on OpenBLAS.

Run it with utils/with-peers. docs/benchmarks.md gives the method. It exits with 1 if a
target is missed, and with 2 if a result is wrong or a library cannot run.
"""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).parents[1]))
import environment
from cpu import contest
from cpu.costs import COSTS
from cpu.limits import Limits
from cpu.table import CostTable, SpeedTable
from cpu.workloads import GROUPS

WORKLOADS = {x.name: x for group in GROUPS.values() for x in group}
SETS = {name: [x.name for x in group] for name, group in GROUPS.items()}
SETS |= {"models": ["resnet"], "costs": list(COSTS)}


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
    add("--resnet", default="timm/resnet18.a1_in1k", help="its name or folder")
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
    if "resnet" in options.names and "torch" not in options.peers:
        parser.error("resnet needs the peer torch")
    if options.json and not options.json.parent.is_dir():
        parser.error(f"there is no folder '{options.json.parent}'")
    return options


def measure_speed(
    options: argparse.Namespace, peers: Mapping[str, contest.Peer]
) -> Iterator[contest.Row]:
    threads, rounds, limits = options.threads, options.rounds, Limits(options.threads)
    if peers:
        environment.warm_heap()
    for workload in [WORKLOADS[name] for name in options.names if name in WORKLOADS]:
        row = contest.run(workload, peers, threads, rounds, options.dynamic)
        yield row | {"limit": limits.measure(workload)}
    if "resnet" in options.names:
        from cpu.models import run_resnet

        yield from run_resnet(options.resnet, threads, rounds, limits)


def main() -> None:
    options = parse_options()
    environment.enter(options.threads)
    costs = [COSTS[name] for name in options.names if name in COSTS]
    has_speed = len(costs) < len(options.names)
    chosen = options.peers if has_speed else []
    peers = {name: contest.load_peer(name, options.threads) for name in chosen}
    setting = {
        "processor": environment.name_processor(),
        "threads": options.threads,
        "rounds": options.rounds,
        **{name: peer.version for name, peer in peers.items()},
    }
    for name, value in setting.items():
        print(f"{name}: {value}")

    results: dict[str, Any] = {**setting, "speed": [], "costs": []}
    if has_speed:
        speed_table = SpeedTable(list(peers), options.dynamic, options.threads)
        for row in measure_speed(options, peers):
            speed_table.add(row)
            results["speed"].append(row)
    if costs:
        cost_table = CostTable()
        for row in (row for measure in costs for row in measure(options.rounds)):
            cost_table.add(row)
            results["costs"].append(row)
    if options.json:
        options.json.write_text(json.dumps(results, indent=1) + "\n")
    rows = results["speed"] + results["costs"]
    if missed := dict.fromkeys(row["name"] for row in rows if row["missed"]):
        sys.exit(f"\nmissed a target: {' '.join(missed)}")


if __name__ == "__main__":
    try:
        main()
    except (ImportError, OSError, RuntimeError, subprocess.SubprocessError) as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
