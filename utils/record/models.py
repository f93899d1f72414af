"""Records what other libraries make of the tests' small models, in models.json.

utils/with-peers utils/record/models.py
"""

import importlib.metadata
import json
import runpy
import sys
import tempfile
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np
from PIL import Image
from sklearn.cluster import KMeans

sys.path.insert(0, str(Path(__file__).parents[1]))
import peers

ROOT = Path(__file__).parents[2]


def load(path: str) -> Any:
    return SimpleNamespace(**runpy.run_path(str(ROOT / path)))


small = load("test/Python/Inputs/small_models.py")


def shorten(values: Any) -> Any:
    return np.asarray(values, np.float64).round(6).tolist()


def record_decoding(folder: str) -> Any:
    model, cases = peers.load_language_model(folder), []
    for prompt in small.make_prompts():
        tokens, logits = peers.continue_greedily(model, prompt, small.STEPS)
        cases.append({"tokens": tokens.tolist(), "logits": shorten(logits)})
    return cases


def record_resnet(folder: str) -> Any:
    pictures = [Image.fromarray(x) for x in small.make_pictures()]
    return shorten(peers.classify(small.write_resnet(folder), pictures))


def record_kmeans() -> Any:
    fits = [KMeans(len(x), init=x, tol=0).fit(p) for p, x in small.make_points()]
    return [
        {"labels": fit.labels_.tolist(), "centres": shorten(fit.cluster_centers_)}
        for fit in fits
    ]


def record_climate() -> Any:
    dataset = small.make_dataset()
    means = dataset.weighted(np.cos(np.deg2rad(dataset.lat))).mean(["lat", "lon"])
    return {name: shorten(mean) for name, mean in means.items()}


def record_training() -> Any:
    train = load("examples/train.py")
    weights, batches = small.make_training(train)
    step = load("benchmarks/models/training_peers.py").with_torch(
        {key: weight.numpy() for key, weight in weights.items()},
        (train.RATE, train.BETAS, train.EPS),
    )
    return shorten([step(batch.numpy()) for batch in batches])


def main() -> None:
    libraries = ["scikit-learn", "timm", "torch", "transformers", "xarray"]
    with tempfile.TemporaryDirectory() as folder:
        recorded = {
            "versions": {name: importlib.metadata.version(name) for name in libraries},
            "gpt2": record_decoding(small.write_gpt2(f"{folder}/gpt2")),
            "smollm2": record_decoding(small.write_smollm2(f"{folder}/smollm2")),
            "resnet": record_resnet(f"{folder}/resnet"),
            "kmeans": record_kmeans(),
            "climate": record_climate(),
            "training": record_training(),
        }
    lines = [f'"{key}": {json.dumps(value)}' for key, value in recorded.items()]
    small.RECORDED.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    main()
