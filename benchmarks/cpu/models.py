"""examples/resnet.py, whole and with its published weights, beside timm's."""

import sys
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import named_mlir as nm
import numpy as np
import timm
import torch
from torch.utils.flop_counter import FlopCounterMode

from environment import ROOT
from timing import Contestant, time_rounds

from . import contest
from .limits import Limits

sys.path.append(str(ROOT / "examples"))
import hub
import resnet

TARGET = 1.0
BATCHES = [1, 8]


def load_theirs(folder: str, dtype: Any, layout: Any) -> Callable[[Any], Any]:
    """Takes the bytes of pictures, as the example does."""
    model = timm.create_model(f"local-dir:{folder}", pretrained=True).eval()
    model.to(dtype, memory_format=layout)
    mean, deviation = (
        torch.tensor(model.pretrained_cfg[name], dtype=dtype)[:, None, None] * 255
        for name in ("mean", "std")
    )

    def classify(pictures: Any) -> Any:
        x = pictures.permute(0, 3, 1, 2).to(dtype, memory_format=layout)
        return model(x.sub_(mean).div_(deviation))

    return classify


def run_resnet(
    source: str, threads: int, rounds: int, limits: Limits
) -> Iterator[contest.Row]:
    torch.set_num_threads(threads)
    torch.set_grad_enabled(False)
    folder = hub.download(source)
    ours = resnet.load(folder)
    theirs = [
        load_theirs(folder, torch.float32, layout)
        for layout in (torch.contiguous_format, torch.channels_last)
    ]
    reference = load_theirs(folder, torch.float64, torch.contiguous_format)
    for batch in BATCHES:
        pixels = np.random.default_rng(0).integers(0, 256, (batch, 224, 224, 3), "u1")
        pictures = nm.from_dlpack(pixels, names=["batch", "row", "column", "channel"])
        contestants = {
            contest.OURS: Contestant(
                partial(resnet.classify, ours, pictures),
                prepare=partial(nm.set_num_threads, threads),
            )
        }
        for index, model in enumerate(theirs):
            call = partial(model, torch.from_numpy(pixels))
            contestants[f"torch#{index}"] = Contestant(call)

        with FlopCounterMode(display=False) as counter:
            exact = reference(torch.from_numpy(pixels)).numpy()
        for name, contestant in contestants.items():
            contest.check(f"resnet: {name}", contestant, exact, "f32")
        yield {
            "name": "resnet",
            "title": f"ResNet-18, batch of {batch}, 224x224",
            **contest.summarize(time_rounds(contestants, rounds), TARGET),
            "limit": limits.measure_matmuls(counter.get_total_flops() // 2, "f32"),
        }
