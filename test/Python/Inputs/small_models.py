"""Seeded weights and inputs for the examples, as folders in the published formats.

utils/record/models.py records what other libraries make of them, in models.json.
NumPy promises that `RandomState` keeps its values.
"""

import json
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

RECORDED = Path(__file__).with_name("models.json")
#: How many tokens follow each prompt.
STEPS = 6

Shapes = dict[str, tuple[int, ...]]


def read_recorded(model: str) -> Any:
    return json.loads(RECORDED.read_bytes())[model]


def _write(
    folder: str,
    config: dict[str, Any],
    shapes: Shapes,
    gain: float,
    dtype: Any = np.float32,
) -> str:
    random, weights = np.random.RandomState(0), {}
    for key, shape in shapes.items():
        if len(shape) > 1:
            values = random.normal(size=shape) * gain / np.prod(shape[1:]) ** 0.5
        elif key.endswith(("weight", "var")):
            values = random.uniform(0.5, 1.5, shape)
        else:
            values = random.uniform(-0.2, 0.2, shape)
        weights[key] = values.astype(dtype)
    Path(folder).mkdir(exist_ok=True)
    Path(folder, "config.json").write_text(json.dumps(config))
    path = f"{folder}/model.safetensors"
    safetensors.numpy.save_file(weights, path, {"format": "pt"})
    return folder


def write_gpt2(folder: str) -> str:
    embed, vocab, context, layers = 24, 29, 320, 2
    shapes: Shapes = {"wte.weight": (vocab, embed), "wpe.weight": (context, embed)}
    parts: Shapes = {"ln_f": (embed,)}
    for layer in range(layers):
        parts |= {
            f"h.{layer}.ln_1": (embed,),
            f"h.{layer}.attn.c_attn": (embed, 3 * embed),
            f"h.{layer}.attn.c_proj": (embed, embed),
            f"h.{layer}.ln_2": (embed,),
            f"h.{layer}.mlp.c_fc": (embed, 4 * embed),
            f"h.{layer}.mlp.c_proj": (4 * embed, embed),
        }
    for key, shape in parts.items():
        shapes |= {f"{key}.weight": shape, f"{key}.bias": shape[-1:]}
    config = {
        "model_type": "gpt2",
        "n_embd": embed,
        "n_head": 3,
        "n_layer": layers,
        "n_positions": context,
        "vocab_size": vocab,
        "bos_token_id": None,
        "eos_token_id": None,
    }
    return _write(folder, config, shapes, gain=2)


def write_smollm2(folder: str) -> str:
    embed, hidden, heads, groups, layers = 48, 40, 6, 2, 2
    shared = embed // heads * groups
    shapes: Shapes = {"embed_tokens": (29, embed), "norm": (embed,)}
    for layer in range(layers):
        parts = {
            "input_layernorm": (embed,),
            "self_attn.q_proj": (embed, embed),
            "self_attn.k_proj": (shared, embed),
            "self_attn.v_proj": (shared, embed),
            "self_attn.o_proj": (embed, embed),
            "post_attention_layernorm": (embed,),
            "mlp.gate_proj": (hidden, embed),
            "mlp.up_proj": (hidden, embed),
            "mlp.down_proj": (embed, hidden),
        }
        shapes |= {f"layers.{layer}.{key}": shape for key, shape in parts.items()}
    config = {
        "model_type": "llama",
        "hidden_size": embed,
        "intermediate_size": hidden,
        "num_attention_heads": heads,
        "num_key_value_heads": groups,
        "num_hidden_layers": layers,
        "max_position_embeddings": 320,
        "vocab_size": 29,
        "rms_norm_eps": 1e-2,
        "rope_theta": 500,
        "tie_word_embeddings": True,
    }
    shapes = {f"model.{key}.weight": shape for key, shape in shapes.items()}
    return _write(folder, config, shapes, gain=1.5, dtype=ml_dtypes.bfloat16)


def make_prompts() -> list[NDArray[np.int64]]:
    """The last is read in two pieces."""
    random = np.random.RandomState(1)
    return [random.randint(29, size=size) for size in [(2, 7), (1, 1), (1, 300)]]


def write_resnet(folder: str) -> str:
    widths, layers, classes = [8, 8, 12, 16], [1, 2, 1, 1], 10
    shapes: Shapes = {"fc.weight": (classes, widths[-1]), "fc.bias": (classes,)}

    def add(conv: str, norm: str, inputs: int, outputs: int, window: int) -> None:
        shapes[f"{conv}.weight"] = (outputs, inputs, window, window)
        for part in ["weight", "bias", "running_mean", "running_var"]:
            shapes[f"{norm}.{part}"] = (outputs,)

    add("conv1", "bn1", 3, inputs := 64, 7)
    for stage, (width, count) in enumerate(zip(widths, layers, strict=True), 1):
        for index in range(count):
            key = f"layer{stage}.{index}"
            add(f"{key}.conv1", f"{key}.bn1", inputs, width, 3)
            add(f"{key}.conv2", f"{key}.bn2", width, width, 3)
            if index == 0:
                add(f"{key}.downsample.0", f"{key}.downsample.1", inputs, width, 1)
            inputs = width
    config = {
        "architecture": "resnet18",
        "num_classes": classes,
        "model_args": {"channels": widths, "layers": layers},
        "pretrained_cfg": {
            "input_size": [3, 45, 45],
            "interpolation": "bicubic",
            "crop_pct": 0.9,
            "mean": [0.5, 0.4, 0.3],
            "std": [0.2, 0.25, 0.3],
        },
    }
    return _write(folder, config, shapes, gain=1.2)


def make_pictures() -> list[NDArray[np.uint8]]:
    """Coloured squares, as [row, column, channel]: wide, tall, and small."""
    random = np.random.RandomState(2)
    return [
        random.randint(256, size=(*size, 3), dtype=np.uint8).repeat(9, 0).repeat(9, 1)
        for size in [(7, 11), (13, 6), (3, 3)]
    ]


def make_points() -> list[tuple[NDArray[np.float64], NDArray[np.float64]]]:
    """Points, and the centres to start from."""
    random = np.random.RandomState(3)
    clouds = [(random.normal(size=(60, 3)), 4), (random.normal(size=(25, 1)), 2)]
    return [(points, points[:count]) for points, count in clouds]


def make_dataset() -> Any:
    """Every dim has size 5, so that only names tell them apart."""
    import xarray as xr

    random = np.random.RandomState(4)
    sea = random.normal(size=(5, 5, 5))
    sea[random.uniform(size=sea.shape) < 0.3] = np.nan
    sea[:, 2] = np.nan
    variables = {
        "air": (("time", "lat", "lon"), random.normal(size=(5, 5, 5)).astype("f4")),
        "sea": (("lon", "time", "lat"), sea),
        "height": (("lat", "lon"), random.randint(4000, size=(5, 5))),
    }
    return xr.Dataset(variables, {"time": range(5), "lat": [80, 50, 15, 0, -65]})


TRAINING_SIZES = {
    "batch": 5,
    "seq": 12,
    "embed": 16,
    "head": 3,
    "depth": 4,
    "hidden": 9,
}


def make_training(train: Any) -> tuple[Any, list[Any]]:
    """The weights and 50 batches for `train`, which is examples/train.py."""
    text = b"names are checked, and then erased. " * 4
    batches = train.cut_batches(text, TRAINING_SIZES["batch"], TRAINING_SIZES["seq"])
    return train.make_weights(TRAINING_SIZES, 2), [next(batches) for _ in range(50)]
