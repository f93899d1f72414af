"""Prints the name, text and flags of each program that is timed on a GPU, as JSON."""

import argparse
import json
from pathlib import Path

from cases import CASES, WORKLOADS


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--all", action="store_true", help="also those only checked")
    files = sorted(Path(__file__).with_name("programs").glob("*.mlir"))
    programs = [[path.name, path.read_text()] for path in files]
    for case in CASES.values() if parser.parse_args().all else WORKLOADS:
        for name, sizes in case.list_libraries(small=False).items():
            programs.append([name, case.program.write(sizes), *case.flags])
    print(json.dumps(programs))


if __name__ == "__main__":
    main()
