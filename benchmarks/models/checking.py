"""Times `nm.check` on transformers' GPT-2 small and on a Llama of 70B parameters.

Run it with utils/with-peers. Each model has a process of its own, whose first check is
timed, beside a plain run of the model. Memory is the peak above that of the imports.
"""

import multiprocessing
import resource
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

import named_mlir as nm
import torch
from transformers import GPT2Config, GPT2LMHeadModel, LlamaConfig, LlamaForCausalLM


def make_llama() -> Any:
    config = LlamaConfig(
        vocab_size=128256,
        hidden_size=8192,
        intermediate_size=28672,
        num_hidden_layers=80,
        num_attention_heads=64,
        num_key_value_heads=8,
    )
    return LlamaForCausalLM(config)


#: How to make each model, its device, and the length of its two sequences.
MODELS: dict[str, tuple[Callable[[], Any], str, int]] = {
    "GPT-2 small": (lambda: GPT2LMHeadModel(GPT2Config()), "cpu", 64),
    "Llama 70B": (make_llama, "meta", 2048),
}


def get_peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def measure(name: str) -> str:
    make, device, length = MODELS[name]
    imports = get_peak_megabytes()
    with torch.device(device):
        model, ids = make().eval(), torch.zeros(2, length, dtype=torch.long)

    start = time.perf_counter()
    report = nm.check(model, (ids,), names=["batch seq"], independent="batch")
    checked, peak = time.perf_counter(), get_peak_megabytes()
    model(ids)
    plain = time.perf_counter() - checked
    if report.findings or report.results[0][:2] != ("batch", "seq"):
        raise SystemExit(str(report))
    weights = sum(x.numel() for x in model.parameters()) / 1e9
    return (
        f"| {name} | {weights:.3g}B | {device} | {checked - start:.2f} s "
        f"| {(checked - start) / plain:.1f} | {peak - imports:.0f} MB |"
    )


def main() -> None:
    print("| Model | Parameters | Tensors | Check | Over a plain run | Memory |")
    print("| --- | --: | --- | --: | --: | --: |")
    for name in MODELS:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            print(process.submit(measure, name).result())


if __name__ == "__main__":
    main()
