"""Runs the samples of PyTorch's OpInfo database through the `torch.compile` back end.

Usage: utils/with-peers test/Python/Inputs/opinfo.py [OPTION...] [REGEX]
"""

import argparse
import collections
import random
import re
import sys
import warnings
from typing import NamedTuple

import named_mlir as nm
import torch
from torch._dynamo.exc import BackendCompilerFailed
from torch.testing._internal.common_methods_invocations import op_db
from torch.testing._internal.opinfo.core import OpInfo
from torch.utils import _pytree as pytree

DTYPES = torch.float32, torch.int64, torch.bool
PASSED, REFUSED, WRONG = "passed", "refused", "wrong"
#: The back end is not to blame: PyTorch fails to trace it, or traces it wrongly.
UNTRACED = "untraced"

#: Ops whose values are unspecified. Nor are those of random ops compared.
_UNSPECIFIED = re.compile(r"(new_)?empty\w*|resize_(as_)?")
#: Ops that may choose any one of several equal elements.
_TIES = re.compile(r"argsort|kthvalue|mode|(nan)?median|sort|topk")


class Case(NamedTuple):
    op: OpInfo
    dtype: torch.dtype
    index: int
    sample: object

    def __str__(self):
        return f"{self.op.full_name} {str(self.dtype)[6:]} #{self.index}"


def list_cases(op, dtype, count, seed):
    if dtype not in op.supported_dtypes("cpu"):
        return []
    torch.manual_seed(seed)
    wants_gradient = dtype.is_floating_point and op.supports_autograd
    samples = list(op.sample_inputs("cpu", dtype, requires_grad=wants_gradient))
    generator = random.Random(f"{seed} {op.full_name} {dtype}")
    chosen = generator.sample(range(len(samples)), min(count, len(samples)))
    return [Case(op, dtype, index, samples[index]) for index in sorted(chosen)]


def _copy(x):
    """With the same strides and offset, which some ops read."""
    if not isinstance(x, torch.Tensor):
        return x
    if x.layout != torch.strided:
        return x.detach().clone().requires_grad_(x.requires_grad)
    copy = x.new_empty(0).set_(
        x.untyped_storage().clone(), x.storage_offset(), x.shape, x.stride()
    )
    return copy.requires_grad_(x.requires_grad)


def _run(function, sample):
    """The results, the gradients for seeded cotangents, and the inputs afterwards."""
    args, kwargs = pytree.tree_map(_copy, ((sample.input, *sample.args), sample.kwargs))
    inputs = [x for x in pytree.tree_leaves((args, kwargs)) if torch.is_tensor(x)]
    results = pytree.tree_leaves(function(*args, **kwargs))
    outputs = [x for x in results if torch.is_tensor(x) and x.requires_grad]
    leaves = [x for x in inputs if x.requires_grad]
    gradients = []
    if outputs and leaves:
        generator = torch.Generator().manual_seed(0)
        seeds = [torch.randn(x.shape, generator=generator).to(x.dtype) for x in outputs]
        gradients = torch.autograd.grad(outputs, leaves, seeds, materialize_grads=True)
    return results, list(gradients), inputs


def _get_function(op):
    """Without the wrapper that seeds a random op, which PyTorch cannot trace."""
    code = getattr(op.op, "__code__", None)
    if not code or "wrapper_set_seed" not in code.co_names:
        return op.op
    names = {"wrapper_set_seed": lambda f, *args, **kwargs: f(*args, **kwargs)}
    return type(op.op)(code, op.op.__globals__ | names, closure=op.op.__closure__)


def _compile(function, **keywords):
    torch._dynamo.reset_code_caches()
    return torch.compile(lambda *a, **k: function(*a, **k), fullgraph=True, **keywords)


def _compare(case, got, expected, has_values):
    assert [len(x) for x in got] == [len(x) for x in expected], "numbers of results"
    if _TIES.fullmatch(case.op.name) and case.dtype != torch.float32:
        # Integers have ties. Our own tests fix which of them we choose.
        has_values = case.op.name != "argsort"
        got, expected = [(x[0][:1], *x[1:]) for x in (got, expected)]
    for a, b in zip(*map(pytree.tree_leaves, (got, expected)), strict=True):
        if not has_values and torch.is_tensor(b):
            assert (a.shape, a.dtype) == (b.shape, b.dtype), "sizes or types"
        elif (
            torch.is_tensor(b)
            and b.dtype == torch.float32
            and b.layout == torch.strided
        ):
            finite = b.detach().nan_to_num(0, 0, 0).abs()
            scale = max(float(finite.median()) if b.numel() else 0, 1)
            torch.testing.assert_close(
                a, b, rtol=1e-4, atol=1e-4 * scale, equal_nan=True
            )
        elif torch.is_tensor(b) or isinstance(b, float):
            torch.testing.assert_close(a, b, equal_nan=True)
        else:
            assert a == b, f"{a} is not {b}"


def _check(case, function, got, expected, has_values):
    """Where PyTorch's own rounding is too coarse, its result in f64 decides."""
    try:
        _compare(case, got, expected, has_values)
    except AssertionError:
        if case.dtype != torch.float32:
            raise

        def convert(tree, before, after):
            return pytree.tree_map_only(
                torch.Tensor, lambda x: x.to(after) if x.dtype == before else x, tree
            )

        def precise(*args, **kwargs):
            args, kwargs = convert((args, kwargs), torch.float32, torch.float64)
            return convert(function(*args, **kwargs), torch.float64, torch.float32)

        _compare(case, got, _run(precise, case.sample), has_values)


def _describe(error):
    """The op and the reason of a refusal, or None."""
    cause = error.inner_exception if isinstance(error, BackendCompilerFailed) else error
    pattern = r"(\S+).* cannot be compiled, and fallback is off: (.*)"
    found = isinstance(cause, nm.Error) and re.match(pattern, str(cause))
    return f"{found[2]} ({found[1]})" if found else None


def _summarize(error):
    return f"{type(error).__name__}: {' '.join(str(error).split())[:200]}"


@torch._dynamo.config.patch(
    capture_dynamic_output_shape_ops=True, capture_scalar_outputs=True
)
def judge(case, dynamic=False):
    """The outcome, and what is behind it."""
    function, sample = _get_function(case.op), case.sample
    with warnings.catch_warnings(action="ignore"):
        state = torch.manual_seed(1).get_state()
        try:
            expected = _run(function, sample)
        except Exception as error:
            return UNTRACED, f"eager PyTorch raises {type(error).__name__}"
        draws = not torch.equal(state, torch.get_rng_state())
        has_values = not (draws or _UNSPECIFIED.fullmatch(case.op.name))
        try:
            options = {"fallback": False}
            ours = _compile(function, dynamic=dynamic, backend="named", options=options)
            _check(case, function, _run(ours, sample), expected, has_values)
        except Exception as error:
            if reason := _describe(error):
                return REFUSED, reason
            try:
                theirs = _compile(function, dynamic=dynamic, backend="aot_eager")
                _compare(case, _run(theirs, sample), expected, has_values)
            except Exception as other:
                return UNTRACED, f"aot_eager raises {_summarize(other)}"
            return WRONG, _summarize(error)
    return PASSED, ""


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("regex", nargs="?", default=".*", help="of ops' whole names")
    parser.add_argument("--samples", type=int, default=5, help="for each op and type")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--dynamic", action="store_true", help="with dynamic sizes")
    options = parser.parse_args()
    torch.set_num_threads(1)
    counts, reasons = collections.Counter(), collections.Counter()
    for op in [op for op in op_db if re.fullmatch(options.regex, op.full_name)]:
        for dtype in DTYPES:
            for case in list_cases(op, dtype, options.samples, options.seed):
                outcome, reason = judge(case, options.dynamic)
                print(f"{outcome}: {case}: {reason}", flush=True)
                counts[outcome] += 1
                if outcome == REFUSED:
                    reasons[reason] += 1
    for reason, count in sorted(reasons.items()):
        print(f"{count:5} {reason}")
    print(dict(counts))
    sys.exit(counts[WRONG] > 0)


if __name__ == "__main__":
    main()
