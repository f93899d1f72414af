"""Runs attention.mlir on .npy files, and compares the result with NumPy's.

Usage: attention.py NAMED_RUN FOLDER
"""

import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.floating]

BATCH, SEQ, HEADS, DEPTH = 4, 100, 8, 32
EMBED = HEADS * DEPTH


def attention(x: Array, wq: Array, wk: Array, wv: Array, wo: Array) -> Array:
    q, k, v = ((x @ w).reshape(*x.shape[:2], HEADS, DEPTH) for w in (wq, wk, wv))
    scores = np.einsum("bshd,bkhd->bshk", q, k) / np.sqrt(DEPTH)
    weights = np.exp(scores - scores.max(-1, keepdims=True))
    weights /= weights.sum(-1, keepdims=True)
    mixed: Array = np.einsum("bshk,bkhd->bshd", weights, v)
    return mixed.reshape(x.shape) @ wo


def main(named_run: str, folder: Path) -> None:
    rng = np.random.default_rng(0)
    inputs = {"x": rng.standard_normal((BATCH, SEQ, EMBED))}
    for name in ["wq", "wk", "wv", "wo"]:
        inputs[name] = rng.standard_normal((EMBED, EMBED)) / np.sqrt(EMBED)

    folder.mkdir(parents=True, exist_ok=True)
    program = Path(sys.argv[0]).with_suffix(".mlir")
    command = [named_run, str(program), "--strict", "--benchmark"]
    for name, array in inputs.items():
        np.save(folder / f"{name}.npy", array.astype(np.float32))
        command += ["--input", str(folder / f"{name}.npy")]
    command += ["--output", str(folder / "y.npy")]
    print("$", shlex.join(command), flush=True)
    subprocess.run(command, check=True)

    result = np.load(folder / "y.npy")
    error = np.abs(result - attention(*inputs.values())).max()
    print(f"result of shape {result.shape}, within {error:.1e} of NumPy in f64")
    if not error < 1e-4:
        sys.exit("error: that is too far")


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(sys.argv[1], Path(sys.argv[2]))
