#!/usr/bin/env python3
"""The speed and memory of examples/gpt2.py, beside `transformers` on PyTorch eager.

Run it with utils/with-peers. docs/python/models.md gives the method.
"""

from __future__ import annotations

import argparse
import json
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import named_mlir as nm
import numpy as np
from numpy.typing import NDArray

sys.path.insert(0, str(Path(__file__).parents[1]))
import environment

sys.path.append(str(environment.ROOT / "examples"))
import gpt2
import hub

LEAST_SPEED, MOST_MEMORY = 1.1, 1.3
MIB = 1 << 20

#: Gives the greedy tokens that follow a prompt, one at a time.
Generator = Callable[[NDArray[np.int64], int], Iterator[int]]


def load_ours(folder: str) -> Generator:
    model = gpt2.load(folder)

    def generate(prompt: NDArray[np.int64], count: int) -> Iterator[int]:
        tokens = nm.from_dlpack(prompt, names=["batch", "seq"])
        return (token.item() for token in gpt2.generate(model, tokens, count))

    return generate


def load_theirs(folder: str) -> Generator:
    import torch
    import transformers

    torch.set_num_threads(nm.get_num_threads())
    torch.set_grad_enabled(False)
    transformers.logging.disable_progress_bar()
    model = transformers.GPT2LMHeadModel.from_pretrained(folder, dtype=torch.float32)
    print(f"PyTorch {torch.__version__}, transformers {transformers.__version__}")

    def generate(prompt: NDArray[np.int64], count: int) -> Iterator[int]:
        tokens, cache = torch.from_numpy(prompt), None
        for _ in range(count):
            with torch.inference_mode():
                output = model(tokens, past_key_values=cache, logits_to_keep=1)
                tokens, cache = output.logits.argmax(-1), output.past_key_values
            yield tokens.item()

    return generate


def make_prompt(options: argparse.Namespace) -> NDArray[np.int64]:
    vocabulary = hub.read_config(options.model)["vocab_size"]
    return np.random.default_rng(0).integers(vocabulary, size=(1, options.prompt))


def time_once(
    generate: Generator, prompt: NDArray[np.int64], steps: int
) -> tuple[list[int], dict[str, float]]:
    """The tokens, and how many a second each phase took in."""
    # The other contestant's threads spin for a while after its last op.
    time.sleep(0.3)
    start = time.perf_counter()
    stream = generate(prompt, 1 + steps)
    tokens = [next(stream)]
    middle = time.perf_counter()
    tokens += stream
    end = time.perf_counter()
    return tokens, {
        "prompt": prompt.size / (middle - start),
        "decoding": steps / (end - middle),
    }


def report_speed(options: argparse.Namespace) -> bool:
    prompt = make_prompt(options)
    ours, theirs = load_ours(options.model), load_theirs(options.model)
    environment.warm_heap()
    rates: dict[Generator, list[dict[str, float]]] = {ours: [], theirs: []}
    for index in range(1 + options.rounds):  # The first compiles and warms up.
        texts = []
        for generate in (ours, theirs) if index % 2 else (theirs, ours):
            tokens, rate = time_once(generate, prompt, options.steps)
            texts.append(tokens)
            rates[generate] += [rate] if index else []
        if texts[0] != texts[1]:
            sys.exit(f"error: the tokens differ:\n{texts[0]}\n{texts[1]}")

    print(
        f"{nm.get_num_threads()} threads, a prompt of {options.prompt} tokens, "
        f"{options.steps} steps of decoding, {options.rounds} rounds\n\n"
        f"{'tokens a second':16}{'PyTorch':>9}{'ours':>9}{'ratio':>8}{'least':>8}"
        f"{'most':>8}"
    )
    medians = []
    for phase in ("prompt", "decoding"):
        mine, peer = ([rate[phase] for rate in rates[x]] for x in (ours, theirs))
        ratios = [a / b for a, b in zip(mine, peer, strict=True)]
        medians.append(statistics.median(ratios))
        print(
            f"{phase:16}{statistics.median(peer):9.1f}{statistics.median(mine):9.1f}"
            f"{medians[-1]:8.2f}{min(ratios):8.2f}{max(ratios):8.2f}"
        )
    return min(medians) >= LEAST_SPEED


def read_memory() -> tuple[int, int]:
    """The process's peak of resident bytes, and those now in shared libraries."""
    peak = environment.read_status("VmHWM")
    libraries, is_library = 0, False
    for line in Path("/proc/self/smaps").read_text().splitlines():
        first, *rest = line.split()
        if not first.endswith(":"):
            is_library = rest[-1].endswith(".so") or ".so." in Path(rest[-1]).name
        elif first == "Rss:" and is_library:
            libraries += int(rest[0])
    return peak, libraries << 10


def measure_memory(options: argparse.Namespace) -> dict[str, int]:
    """Loads, compiles and generates in this process, which has done nothing else."""
    model = gpt2.load(options.model)
    prompt = nm.from_dlpack(make_prompt(options), names=["batch", "seq"])
    for _ in gpt2.generate(model, prompt, options.memory_of - options.prompt):
        pass
    peak, libraries = read_memory()
    layers = [model.norm, *[x for block in model.blocks for x in vars(block).values()]]
    weights = [model.tokens, model.positions, *[x for layer in layers for x in layer]]
    per_token = 2 * len(model.blocks) * int(model.tokens.size("embed"))
    return {
        "peak": peak,
        "libraries": libraries,
        "weights": 4 * sum(int(x.numel()) for x in weights),
        "cache": 4 * per_token * (options.memory_of - 1),
    }


def report_memory(options: argparse.Namespace) -> bool:
    print(
        f"\n{'memory, MiB':16}{'weights':>9}{'cache':>9}{'peak':>8}{'libraries':>11}"
        f"{'ratio':>8}"
    )
    context = hub.read_config(options.model)["n_positions"]
    ratios = []
    usual = options.prompt, options.prompt + options.steps + 1
    for prompt, length in [usual, (context - 64, context)]:
        command = [sys.executable, __file__, f"--model={options.model}"]
        command += [f"--prompt={prompt}", f"--memory-of={length}"]
        variables = environment.with_usual_heap() | {"NAMED_CACHE_SIZE": "0"}
        sizes = json.loads(subprocess.check_output(command, env=variables))
        rest = sizes["peak"] - sizes["libraries"] - sizes["cache"]
        ratios.append(rest / sizes["weights"])
        print(
            f"{f'{prompt} + {length - prompt} tokens':16}{sizes['weights'] / MIB:9.0f}"
            f"{sizes['cache'] / MIB:9.0f}{sizes['peak'] / MIB:8.0f}"
            f"{sizes['libraries'] / MIB:11.0f}{ratios[-1]:8.2f}"
        )
    return bool(max(ratios) <= MOST_MEMORY)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--model", default="openai-community/gpt2", help="or a folder")
    parser.add_argument("--prompt", type=positive, default=256, help="its tokens")
    parser.add_argument("--steps", type=positive, default=32, help="of decoding")
    parser.add_argument("--rounds", type=positive, default=11)
    parser.add_argument("--only", choices=["speed", "memory"])
    parser.add_argument("--memory-of", type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    options.model = hub.download(options.model)
    if options.memory_of:
        print(json.dumps(measure_memory(options)))
        return

    environment.enter(nm.get_num_threads())
    parts: dict[str, Any] = {"speed": report_speed, "memory": report_memory}
    chosen = [options.only] if options.only else list(parts)
    if missed := [part for part in chosen if not parts[part](options)]:
        sys.exit(f"missed the target for {' and '.join(missed)}")


if __name__ == "__main__":
    main()
