"""Checks the packed libraries against float64, then times them beside PyTorch.

    python run.py [--only REGEX] [--no-torch-compile] [--json FILE]

Exits with 1 if a check fails, or if an H100 misses a target.
"""

import argparse
import json
import multiprocessing
import os
import queue
import re
import statistics
import sys
import tempfile
import time
import traceback
import zipfile
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import checks
from cases import CASES, Case

HERE = Path(__file__).resolve().parent
Report = dict[str, Any]


def run_case(case: Case, options: argparse.Namespace) -> Report:
    if options.numpy:
        return checks.check(case, options.folder, options.small, checks.call_with_numpy)
    import torch

    import speed
    import tensors

    # A library allocates for itself, and could not use what PyTorch has kept.
    torch.cuda.empty_cache()
    if case.peer:
        return speed.measure(
            case, options.folder, options.rounds, not options.no_torch_compile
        )
    return checks.check(case, options.folder, options.small, tensors.call_with_torch)


def serve(pipe: Any, options: argparse.Namespace) -> None:
    while name := pipe.recv():
        try:
            pipe.send(run_case(CASES[name], options))
        except Exception:
            pipe.send({"failures": [traceback.format_exc()]})


class Worker:
    """A process that runs cases. A faulty kernel leaves its CUDA context broken or
    hung, so after any failure the next case gets a new one."""

    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.process: Any = None

    def run(self, case: Case) -> Report:
        if not self.process:
            context = multiprocessing.get_context("spawn")
            self.pipe, theirs = context.Pipe()
            self.process = context.Process(target=serve, args=(theirs, self.options))
            self.process.start()
            theirs.close()
        report: Report = {"failures": [f"no answer in {self.options.timeout} s"]}
        try:
            self.pipe.send(case.name)
            if self.pipe.poll(self.options.timeout):
                report = self.pipe.recv()
        except (EOFError, OSError):
            self.process.join()
            report = {"failures": [f"the process ended with {self.process.exitcode}"]}
        if report["failures"]:
            self.stop(patience=0)
        return report

    def stop(self, patience: float) -> None:
        if not self.process:
            return
        if patience and self.process.is_alive():
            self.pipe.send("")
        self.process.join(patience)
        self.process.kill()
        self.process.join()
        self.process = None


def run_all(
    cases: Sequence[Case],
    jobs: int,
    options: argparse.Namespace,
    show: Callable[[Case, Report], None],
) -> None:
    workers = [Worker(options) for _ in range(jobs)]
    idle: queue.SimpleQueue[Worker] = queue.SimpleQueue()
    for worker in workers:
        idle.put(worker)

    def run(case: Case) -> Report:
        worker = idle.get()
        try:
            return worker.run(case)
        finally:
            idle.put(worker)

    with ThreadPoolExecutor(jobs) as pool:
        try:
            for case, report in zip(cases, pool.map(run, cases), strict=True):
                show(case, report)
        finally:
            pool.shutdown(cancel_futures=True)
            for worker in workers:
                worker.stop(patience=10)


def get_targets(case: Case) -> dict[str, float]:
    """A matmul is compared with cuBLAS, which is what eager PyTorch calls."""
    targets = {"copy": case.copy_target, "eager": case.torch_target}
    if case.copy_target:
        targets["compile"] = case.torch_target
    return {name: least for name, least in targets.items() if least}


def print_workload(case: Case, report: Report) -> None:
    """Also adds the targets, and those that were missed, to the report."""
    report["targets"], report["missed"] = get_targets(case), []
    for kind in ["static", "dynamic"]:
        seconds, speeds = report["seconds"][kind], report["speeds"][kind]
        rate = f"{report['bytes'] / seconds / 1e9:.0f} GB/s"
        if report["operations"]:
            rate = f"{report['operations'] / seconds / 1e12:.1f} TFLOP/s"
            del speeds["copy"]
        cells = []
        for peer in ["copy", "eager", "compile"]:
            cell = f"{speeds[peer]:.2f}" if peer in speeds else "-"
            if peer in speeds and (least := report["targets"].get(peer)):
                cell += f" {'>=' if speeds[peer] >= least else '< '} {least:.2f}"
                if speeds[peer] < least:
                    report["missed"].append(f"{kind}, over {peer}: {cell}")
            cells.append(f"{cell:12}")
        row = [f"{case.name:26}", f"{kind:7}", f"{seconds * 1e6:9.1f}", f"{rate:>13}"]
        print(f"| {' | '.join(row + cells)} |")
    for note in report["notes"]:
        print(f"  note: {note}")


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("--only", type=re.compile, default="", help="the cases whose names match")
    add("--list", action="store_true", help="print their names, and run nothing")
    add("--no-timing", action="store_true", help="skip the cases time-*")
    add("--no-torch-compile", action="store_true")
    add("--numpy", action="store_true", help="without PyTorch: checks on host arrays")
    add("--rounds", type=int, default=21, help="of timing (default: 21)")
    add("--jobs", type=int, default=min(8, len(os.sched_getaffinity(0))))
    add("--timeout", type=float, default=120, help="seconds for a case (default: 120)")
    add("--json", type=Path, help="also write all results here, as they come")
    options = parser.parse_args()
    if min(options.rounds, options.jobs, options.timeout) <= 0:
        parser.error("--rounds, --jobs and --timeout must be positive")
    if not (HERE / "pack.json").exists():
        parser.error("this runs from a folder that pack.py has made")
    pack = json.loads((HERE / "pack.json").read_text())
    options.small = pack["small"]
    options.cases = [
        name
        for name in pack["cases"]
        if options.only.search(name)
        and not (CASES[name].peer and (options.no_timing or options.numpy))
        and not (options.numpy and CASES[name].delivery not in ("plain", "host"))
    ]
    if not options.cases:
        parser.error(f"nothing is left to run of {', '.join(pack['cases'])}")
    return options


def summarize(reports: dict[str, Report], seconds: float) -> bool:
    failed = [name for name, report in reports.items() if report["failures"]]
    timed = [report for report in reports.values() if "seconds" in report]
    missed = [f"{n}, {m}" for n, r in reports.items() for m in r.get("missed", [])]
    print()
    if timed:
        copy = statistics.median(report["copy_bytes_per_second"] for report in timed)
        print(f"{timed[0]['device']}, PyTorch {timed[0]['torch']}")
        print(f"copy bandwidth, read plus write: {copy / 1e9:.0f} GB/s")
        print(f"{len(missed)} of the H100's targets missed", *missed, sep="\n  ")
    print(f"{len(reports) - len(failed)} of {len(reports)} cases passed", end="")
    print(f" in {seconds:.0f} s", *(f"failed: {name}" for name in failed), sep="\n")
    return not failed and not (missed and "H100" in timed[0]["device"])


def main() -> None:
    options = parse_options()
    if options.list:
        print(*options.cases, sep="\n")
        return
    start = time.monotonic()
    reports: dict[str, Report] = {}

    def show(case: Case, report: Report) -> None:
        if "seconds" in report:
            print_workload(case, report)
        if report["failures"]:
            print(f"FAIL {case.name}", *report["failures"], sep="\n  ")
        elif not case.peer:
            print(
                f"ok   {case.name}: {report['calls']} calls, "
                f"at most {report['error_over_tolerance']:.2f} of the tolerance"
            )
        sys.stdout.flush()
        reports[case.name] = report
        if options.json:
            options.json.write_text(json.dumps(reports, indent=1) + "\n")

    cases = [CASES[name] for name in options.cases]
    huge = [case for case in cases if case.delivery == "repeated"]
    workloads = [case for case in cases if case.peer]
    others = [case for case in cases if case not in huge and not case.peer]
    # The workers share the processors.
    os.environ.setdefault("OMP_NUM_THREADS", "2")
    with tempfile.TemporaryDirectory() as folder:
        with zipfile.ZipFile(HERE / "libraries.zip") as archive:
            archive.extractall(folder)
        options.folder = Path(folder)
        run_all(others, options.jobs, options, show)
        run_all(huge, 1, options, show)
        if workloads:
            print(
                f"\n| {'workload':26} | sizes   | time (us) | {'rate':>13} "
                "| over copy    | over eager   | over compile |\n"
                "| --- | --- | --: | --: | --- | --- | --- |"
            )
        run_all(workloads, 1, options, show)
    sys.exit(not summarize(reports, time.monotonic() - start))


if __name__ == "__main__":
    main()
