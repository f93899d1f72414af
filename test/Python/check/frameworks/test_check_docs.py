"""The examples of `nm.check` in the docs print what they show."""

import linecache
import re
import runpy
import sys
from pathlib import Path

import pytest

from findings import assert_named_opt_agrees
from processes import ROOT

ENVIRONMENTS = ["peers"]

PAGES = "".join(
    [(ROOT / x).read_text() for x in ("README.md", "docs/python/checking.md")]
)
EXAMPLES = re.findall(
    r"^```python\n([^`]*)```\n\n```text\n(.*?)^```", PAGES, re.M | re.S
)
assert len(EXAMPLES) == len(re.findall("^import (?:jax|torch)", PAGES, re.M))

pytestmark = pytest.mark.usefixtures("in_tmp_path")


@pytest.mark.parametrize(("code", "shown"), EXAMPLES, ids=range(len(EXAMPLES)))
def test_example(code, shown, capsys):
    Path("model.py").write_text(code)
    linecache.clearcache()
    report = runpy.run_path("model.py")["report"]
    printed = capsys.readouterr().out.replace(f"{Path.cwd()}/", "")
    assert re.fullmatch(".*".join(map(re.escape, shown.split("..."))), printed, re.S), (
        printed
    )
    assert_named_opt_agrees(report, "independent=batch")


def test_the_example_of_the_picture(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["", "--html", "page.html"])
    runpy.run_path(str(ROOT / "examples/check_attention.py"), run_name="__main__")
    assert "y = y.reshape(batch, seq, width)" in capsys.readouterr().out.splitlines()[1]
    assert "blocks.0.attention" in Path("page.html").read_text()
