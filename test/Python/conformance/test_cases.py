"""Runs the conformance cases under `jit`: traced.py CASES EVERY [dynamic].

Takes one case in EVERY of those that do not write to their inputs or read values.
"""

import json
import re
import sys
import warnings
from collections import OrderedDict

import named_mlir as nm
from conformance import run

warnings.simplefilter("ignore")
path, every, *dynamic = sys.argv[1:]
with open(path, encoding="utf-8") as file:
    cases = [json.loads(line) for line in file]
cases = [c for c in cases if not re.search(r"\w_\(|out=|\.equal\(", c["expr"])]
if dynamic:
    # A dynamic size never stretches, nor decides a rank or a number of results.
    cases = [
        case
        for case in cases
        if not re.search(r"\bsqueeze|split|chunk|unbind", case["expr"])
    ]

failures = []
for case in cases[:: int(every)]:
    inputs = {
        variable: nm.tensor(run.to_array(spec), names=spec["names"])
        for variable, spec in case["inputs"].items()
    }
    sizes = [
        pair for x in inputs.values() for pair in zip(x.names, x.shape, strict=True)
    ]
    names = {name for name, _ in sizes if name and (name, 1) not in sizes}
    scope = {"T": nm, "F": nm.nn.functional, "OrderedDict": OrderedDict}
    function = nm.jit(
        eval(f"lambda {', '.join(inputs)}: {case['expr']}", scope),
        dynamic=names if dynamic else (),
    )
    try:
        outcome = function(**inputs)
    except Exception as error:
        verdict = run.check_error(error, case["expect"])
    else:
        results = outcome if isinstance(outcome, tuple) else [outcome]
        expected = case["expect"].get("results")
        if expected is None or len(expected) != len(results):
            verdict = f"gave {len(results)} results"
        else:
            verdict = next(filter(None, map(run.check_tensor, results, expected)), None)
    if verdict:
        failures.append(f"{case['id']}: {case['expr']}\n    {verdict}")
print(len(cases[:: int(every)]), "cases")
sys.exit("\n".join(failures) or None)
