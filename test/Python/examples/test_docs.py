"""The Python in the README, the docs and examples/ runs as shown."""

import doctest
import re
import runpy
import sys

import named_mlir as nm
import numpy as np
import pytest

from checks import same
from processes import ROOT, find_python
from Support.tools import run

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
WITH_PYTHON = [x for x in PAGES if re.search("^```py", x.read_text("utf-8"), re.M)]
assert WITH_PYTHON


@pytest.mark.filterwarnings(
    "default::named_mlir.NamedWarning", "ignore::ResourceWarning"
)
@pytest.mark.parametrize("path", WITH_PYTHON, ids=lambda x: str(x.relative_to(ROOT)))
def test_page(path, monkeypatch):
    monkeypatch.chdir(ROOT)
    text = path.read_text("utf-8")
    blocks = re.findall(r"^```python\n(.*?)^```", text, re.M | re.S)
    for block in blocks:
        # test_check_docs.py runs those that need a framework.
        if not re.search("^import (jax|torch)", block, re.M):
            exec(block, {})
    session = "\n".join(re.findall(r"^```pycon\n(.*?)^```", text, re.M | re.S))
    parsed = doctest.DocTestParser().get_doctest(session, {}, path.name, None, 0)
    failed, attempted = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(parsed)
    assert (blocks or attempted) and not failed


def test_the_stubs_and_the_reference_are_current():
    run(sys.executable, ROOT / "utils/describe_python.py", "--check")


@pytest.mark.full
def test_the_examples_agree_with_pytorch_on_published_weights():
    """This downloads the weights."""
    run(find_python("peers"), ROOT / "utils/compare_models.py")


def test_heads():
    example = runpy.run_path(str(ROOT / "examples/heads.py"), run_name="__main__")
    random = np.random.default_rng(0)
    x, w = random.normal(size=(2, 5, 8)), random.normal(size=(4, 8, 3, 4))
    q, k, v = np.einsum("bse,pehd->pbhsd", x, w[:3])
    scores = np.exp(q @ k.swapaxes(2, 3) / 2)
    mixed = scores / scores.sum(3, keepdims=True) @ v
    weights = {
        part: nm.tensor(values, names=("embed", "head", "depth"))
        for part, values in zip(["q", "k", "v", "out"], w, strict=True)
    }
    result = example["attend"](nm.tensor(x, names=("batch", "seq", "embed")), weights)
    same(result, np.einsum("bhsd,ehd->bse", mixed, w[3]), ("batch", "seq", "embed"))
