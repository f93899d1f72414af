"""What the tests of `nm.check` ask of a report."""

import linecache
import subprocess


def get_source(place):
    return linecache.getline(place.file, place.line)


def the_finding(report, rule, source):
    """The one finding, which has `rule` and is at a line with the text `source`."""
    assert [x.rule for x in report.findings] == [rule], str(report)
    assert source in get_source(report.findings[0]), str(report)
    return report.findings[0]


def assert_silent(report):
    assert not report.findings and report.coverage > 0, str(report)


def assert_named_opt_agrees(report, options=""):
    command = ["named-opt", "--allow-unregistered-dialect", f"--named-verify={options}"]
    result = subprocess.run(command, input=report.mlir, capture_output=True, text=True)
    said = [
        x for x in result.stderr.splitlines() if ": error: " in x or ": warning: " in x
    ]
    assert len(said) == len(report.findings), result.stderr
    for line, x in zip(said, report.findings, strict=True):
        assert (
            line.startswith(f"{x.file}:{x.line}:")
            and f"{x.severity}: {x.message}" in line
        )
    assert result.returncode == any(x.severity == "error" for x in report.findings)
