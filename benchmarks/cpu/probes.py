"""What can be measured only once in a process. Prints it as JSON.

python -m cpu.probes start BLOCKS
python -m cpu.probes memory FORM TOKENS
"""

import json
import sys
from collections.abc import Callable
from functools import partial, reduce
from pathlib import Path

import named_mlir as nm
from named_mlir import Tensor

from environment import read_status
from timing import time_calls

from . import with_named
from .workloads import ATTENTION, BLOCK


def probe_start(blocks: str) -> dict[str, float]:
    """The first two calls of that many GPT-2 blocks, each with weights of its own."""
    inputs = BLOCK.make_inputs()
    x = with_named.to_tensors(BLOCK, inputs)[0]
    layers = [
        with_named.to_tensors(BLOCK, [array.copy() for array in inputs])[1:]
        for _ in range(int(blocks))
    ]

    @nm.jit
    def model(x: Tensor, layers: list[list[Tensor]]) -> Tensor:
        return reduce(lambda x, weights: with_named.block(x, *weights), layers, x)

    first, second = (time_calls(partial(model, x, layers), 1) for _ in range(2))
    return {"first": first, "second": second, "compiled": nm.cache_info()["compiled"]}


def attend_in_steps(q: Tensor, k: Tensor, v: Tensor) -> Tensor:
    return (q.contract(k, over="depth") / 8).softmax("key").contract(v, over="key")


FORMS: dict[str, Callable[..., Tensor]] = {
    "one op": with_named.attention,
    "causal": partial(with_named.attention, causal=True),
    "written out": attend_in_steps,
}


def probe_memory(form: str, tokens: str) -> dict[str, float]:
    """The bytes by which one call of attention raises the resident memory."""
    small, large = (
        with_named.to_tensors(workload, workload.make_inputs())
        for workload in (ATTENTION.vary("", "", seq=n, key=n) for n in (2, int(tokens)))
    )
    function = nm.jit(FORMS[form], dynamic=["seq", "key"])
    function(*small)
    Path("/proc/self/clear_refs").write_text("5")  # Forgets the peak of compiling.
    before = read_status("VmRSS")
    function(*large)
    return {"bytes": read_status("VmHWM") - before}


if __name__ == "__main__":
    probes: dict[str, Callable[..., object]] = {
        "start": probe_start,
        "memory": probe_memory,
    }
    print(json.dumps(probes[sys.argv[1]](*sys.argv[2:])))
