#!/usr/bin/env python3
"""Records what PyTorch 2.9.1 gives for calls that the conformance corpus has few of.

The cases mix all element types, ranks from 0, empty dims, special values and rare
keywords. They are printed in the corpus's format, and need a Python with that PyTorch:

    utils/record/pytorch_cases.py > test/Python/Inputs/edges.jsonl

Without --all, calls that PyTorch refuses are left out, since some of those work here,
and so are the other deliberate differences (docs/python/pytorch.md).
"""

from __future__ import annotations

import argparse
import json
import math
import random
import re
import warnings
from typing import Any

import torch

FLOATS = ["float32", "float64"]
DTYPES = [
    *FLOATS,
    *FLOATS,
    "float16",
    "uint8",
    "int8",
    "int16",
    "int32",
    "int64",
    "bool",
]
NAMES = ["N", "C", "H", "W"]

# The tensors `b` and `c`, and the mask `m`, broadcast to `a`. `{...}` is a choice.
TEMPLATES = """
a.{abs|neg|sign|signbit|square|sqrt|rsqrt|reciprocal|exp|expm1|log|log2|log1p}()
T.{sin|tan|asin|acos|atan|sinh|cosh|tanh|asinh|acosh|atanh|erf|erfc|sigmoid|relu}(a)
a.{ceil|floor|round|trunc|frac|deg2rad|rad2deg|isnan|isinf|isfinite|logical_not}()
a.{digamma|lgamma|erfinv|i0|bitwise_not|clone|contiguous|detach}()
a.{abs|neg|sign|square|ceil|round|relu|logical_not|exp|zero}_()
F.{relu|softsign|tanhshrink}(a)
F.threshold(a, {0|2|0.5}, {0|2|1.5})
a.clamp{_min|_max||_|_min_}({number|b})
a.clamp({number}, {number})
a.clamp(b, c)
a {+|-|*|/|//|**|==|!=|<|<=|>|>=} {b|number}
{number} {+|-|*|/|//|**|<} a
a.{add|sub}{|_}({b|number}, alpha={number})
T.rsub(a, {b|number}, alpha={2|0.5})
a.{mul|div|floor_divide|pow|true_divide}_({b|number})
T.{atan2|hypot|logaddexp|logaddexp2|logical_and|logical_or|logical_xor}(a, b)
a.{addcmul|addcdiv}(b, c, value={number})
a.masked_fill(m, {number|T.tensor(2)})
a.masked_select(m)
a.index_fill({dim}, T.tensor({0|-1|[0]|[-1, 0]}), {number})
a.{to|type}({dtype})
a.{copy_(b)|fill_(3)|fill_(0.5)|fill_(T.tensor(1))|type_as(b)}
a.{sum|mean|prod}({dim}, keepdim={bool}{|, dtype=T.float64})
a.{sum|mean|logsumexp}({dims}, {bool})
a.{sum|mean|prod|std|var|max|min|median|nanmedian|any|all}()
a.{sum|prod}(dtype={dtype})
T.{std|var|std_mean|var_mean}(a, {dims|dim}, {unbiased=False|correction=2|True})
T.{std|var|var_mean}(a, {bool})
a.{max|min|median|nanmedian|mode}({dim}, {bool}).values
a.{max|min}({dim}, keepdim={bool})
a.kthvalue({1|2}, {dim}, {bool}).values
a.{kthvalue(1)|mode()}.values
a.{cumsum|cumprod}({dim}{|, dtype=T.float64|, dtype=T.int32})
a.{cummax|cummin|logcumsumexp|softmax|log_softmax}({dim})
F.{softmax|log_softmax}(a, {dim}{|, dtype=T.float64})
F.softmin(a.double(), {dim})
T.cat([a, a.to({dtype}), a], {dim})
a.{squeeze()|t()|mT|unbind()|diagonal()|diagonal(-1, -1, 0)}
a.unbind({dim})
a.squeeze({0|-1}).rename(None)
a.narrow({0|-1}, {0|1|-1|-2}, {0|1|2})
a.{split|chunk|tensor_split}({1|2|3|5}, {0|-1})
a.tensor_split({[1]|[2, 1]|[-1, 9]|[]}, {0|-1})
a[{0|-1|:|1:|:-1|::2|5:|-9:9:3}, {0|...|:1}]
a @ a.{rename(None).mT|rename(None).select(0, 0)}
T.addmm(b, a, a.rename(None).t(), beta={0|1|2|0.5}, alpha={0|1|3|0.5})
T.cdist(a, a.rename(None), {0|0.5|1|2|3|float('inf')})
F.max_pool{1|2}d(a, {1|2|3}, {None|1|2}, {0|1}, {1|2}, {bool}, {bool})
T.{zeros|ones}_like(a{|, dtype=T.int16})
T.full_like(a, {3|0.5|True})
T.full({()|(2,)}, {number})
T.{add|mul|lt}(a, b, out=T.empty(0, dtype={dtype}))
T.{sum|mean|cumsum}(a, {dim}, out=T.empty(0, dtype={dtype}))
T.tensor(T.equal(a, a.{clone()|rename(None)|double()}))
""".strip().splitlines()


def make_input(
    generator: random.Random, names: list[Any], shape: list[int], dtype: str
) -> dict[str, Any]:
    pool: list[Any] = [0, 1, 2, 3, 5, 7]
    if dtype == "bool":
        pool = [False, True]
    elif dtype.startswith("int"):
        pool += [-1, -2, -4]
    elif dtype.startswith("float"):
        pool += [-1, -2.5, 0.25, 0.5, -0.75, 1.5]
        pool += ["nan", "inf", "-inf", -0.0] * (generator.random() < 0.2)
    values = generator.choices(pool, k=math.prod(shape))
    return {"names": names, "shape": shape, "dtype": dtype, "values": values}


def make_case(generator: random.Random, template: str) -> tuple[str, dict[str, Any]]:
    rank = generator.choice([0, 1, 2, 2, 3, 3])
    shape = generator.choices([0, 1, 2, 3, 4], [1, 3, 5, 5, 5], k=rank)
    names = [name if generator.random() < 0.8 else None for name in NAMES[:rank]]
    dims = [repr(name) for name in names if name]
    kinds = {
        "number": ["0", "1", "2", "3", "(-2)", "0.5", "(-1.5)", "2.0", "True"],
        "bool": ["False", "True"],
        "dtype": [f"T.{dtype}" for dtype in DTYPES],
        "dim": [*dims, "0", "-1"],
        "dims": ["[]", "[-1]", "(0, 1)", f"[{', '.join(dims)}]"],
    }

    def choose(match: re.Match[str]) -> str:
        choice = generator.choice(match[1].split("|"))
        return generator.choice(kinds.get(choice, [choice]))

    expr = re.sub(r"\{(.*?)\}", choose, template)
    dtype = generator.choice(DTYPES)
    inputs = {"a": make_input(generator, names, shape, dtype)}
    for variable in sorted(set(re.findall(r"\b[bcm]\b", expr))):
        first = generator.randint(0, rank)
        sizes = [size if generator.random() < 0.8 else 1 for size in shape[first:]]
        other = "bool" if variable == "m" else generator.choice([dtype, *DTYPES[2:]])
        inputs[variable] = make_input(generator, names[first:], sizes, other)
    return expr, inputs


def describe(result: Any, is_exact: bool) -> dict[str, Any]:
    dtype = str(result.dtype).removeprefix("torch.")
    spec = {"names": result.names, "shape": list(result.shape), "dtype": dtype}
    values = result.rename(None).flatten().tolist()
    if is_exact and dtype != "float16":
        spec["values"] = [v if math.isfinite(v) else str(v) for v in values]
    return spec


def evaluate(expr: str, inputs: dict[str, Any]) -> dict[str, Any]:
    scope: dict[str, Any] = {"T": torch, "F": torch.nn.functional}
    for variable, spec in inputs.items():
        values = [float(v) if isinstance(v, str) else v for v in spec["values"]]
        tensor = torch.tensor(values, dtype=getattr(torch, spec["dtype"]))
        scope[variable] = tensor.reshape(spec["shape"]).rename(*spec["names"])
    try:
        outcome = eval(expr, scope)
    except (RuntimeError, IndexError, ValueError, TypeError) as error:
        return {"error": str(error).splitlines()[0], "mentions": []}
    # A float that an integer type cannot hold converts to an unspecified value.
    has_floats = any(spec["dtype"].startswith("float") for spec in inputs.values())
    is_exact = not (has_floats and re.search(r"T\.u?int|type_as|copy_", expr))
    is_exact &= all(spec["dtype"] != "float16" for spec in inputs.values())
    results = outcome if isinstance(outcome, tuple) else [outcome]
    return {"results": [describe(result, is_exact) for result in results]}


def is_known_to_differ(expr: str, inputs: dict[str, Any]) -> bool:
    """Whether docs/python/pytorch.md lists another result for this kind of call."""
    values = inputs["a"]["values"]
    if not values:
        return bool(re.search("softmax|mode|@|//|floor_divide", expr))
    has_special = any(isinstance(value, str) for value in values)
    return has_special and bool(re.search("mode|i0|cdist", expr))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--each", type=int, default=14, help="tries for each template")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--all", action="store_true")
    options = parser.parse_args()
    warnings.simplefilter("ignore")
    generator = random.Random(options.seed)
    for index, template in enumerate(TEMPLATES * options.each):
        expr, inputs = make_case(generator, template)
        expect = evaluate(expr, inputs)
        if options.all or not ("error" in expect or is_known_to_differ(expr, inputs)):
            case = {"id": f"edge-{index}", "family": "edge", "expr": expr}
            case_text = json.dumps(
                case | {"inputs": inputs, "expect": expect}, separators=(",", ":")
            )
            print(case_text)


if __name__ == "__main__":
    main()
