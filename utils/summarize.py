"""Prints `N passed, N failed` from the report that lit's --output writes."""

import json
import sys
from pathlib import Path

PASSED = {"PASS", "FLAKYPASS", "XFAIL"}
NOT_RUN = {"EXCLUDED", "SKIPPED", "UNSUPPORTED"}


def main() -> None:
    report = Path(sys.argv[1])
    if not report.exists():
        sys.exit("check: error: the tests did not run")
    codes = [test["code"] for test in json.loads(report.read_text())["tests"]]
    passed = sum(code in PASSED for code in codes)
    failed = sum(code not in PASSED | NOT_RUN for code in codes)
    print(f"{passed} passed, {failed} failed")


if __name__ == "__main__":
    main()
