# RUN: cd %root && %python %s
"""The Python in the README, the docs and examples/ runs as shown."""

import doctest
import pathlib
import re
import runpy

import named_mlir as nm
import numpy as np

from checks import same

runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
for path in [pathlib.Path("README.md"), *pathlib.Path("docs").glob("*.md")]:
    text = path.read_text("utf-8")
    for block in re.findall(r"^```python\n(.*?)^```", text, re.M | re.S):
        exec(block, {})
    session = "\n".join(re.findall(r"^```pycon\n(.*?)^```", text, re.M | re.S))
    runner.run(doctest.DocTestParser().get_doctest(session, {}, path.name, None, 0))
failed, attempted = runner.summarize()
assert attempted and not failed

example = runpy.run_path("examples/heads.py", run_name="__main__")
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
