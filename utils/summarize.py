"""Prints the skipped tests and `N passed, N failed`, from lit's and pytest's reports.

Usage: summarize.py LIT_JSON_OR_JUNIT_XML...
"""

import json
import sys
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

#: By lit's code. Any other is a failure, and any other outcome a reason to skip.
OUTCOMES = {
    **dict.fromkeys(["PASS", "FLAKYPASS", "XFAIL"], "passed"),
    **dict.fromkeys(["SKIPPED", "UNSUPPORTED"], "lit lacks a required feature"),
}


def read_lit(report: Path) -> Iterator[str]:
    for test in json.loads(report.read_text())["tests"]:
        if test["code"] != "EXCLUDED":
            yield OUTCOMES.get(test["code"], "failed")


def read_pytest(report: Path) -> Iterator[str]:
    for test in ElementTree.parse(report).iter("testcase"):
        if any(child.tag in ("failure", "error") for child in test):
            yield "failed"
        elif (skipped := test.find("skipped")) is not None:
            yield skipped.attrib["message"]
        else:
            yield "passed"


def main() -> None:
    reports = [Path(name) for name in sys.argv[1:]]
    if not all(report.exists() for report in reports):
        sys.exit("check: error: the tests did not run")
    counts: Counter[str] = Counter()
    for report in reports:
        counts.update((read_lit if report.suffix == ".json" else read_pytest)(report))
    if not counts:
        sys.exit("check: error: LIT_FILTER matches no test")
    passed, failed = counts.pop("passed", 0), counts.pop("failed", 0)
    for reason, count in counts.most_common():
        print(f"{count} skipped: {reason}")
    print(f"{passed} passed, {failed} failed")


if __name__ == "__main__":
    main()
