"""Compares the examples' models with PyTorch, on the published weights.

Run it with utils/with-peers. It exits with 1 if they differ.
"""

import argparse
import importlib.resources
import sys
from collections.abc import Callable
from pathlib import Path

import named_mlir as nm
import numpy as np
import peers
from PIL import Image, ImageOps

sys.path.append(str(Path(__file__).parent.parent / "examples"))
import decoding
import gpt2
import hub
import resnet
import smollm2

TOLERANCE = 1e-3
TEXT = (
    "The lighthouse keeper wrote down the wind, the tide and each passing ship. "
    "After forty years, the books filled a room, and nobody had ever asked to see one. "
    "Then a letter came from a university, 300 miles inland, which began: "
)


def compare_decoding(load: Callable[[str], decoding.Model], source: str) -> bool:
    folder = hub.download(source)
    ours, theirs = load(folder), peers.load_language_model(folder)
    text = hub.read_tokenizer(source).encode(TEXT).ids
    context, is_same = min(ours.context, 1024), True
    print(f"\n{source}\n{'batch':>7}{'prompt':>8}{'steps':>7}{'logits':>10}  tokens")
    # GPT-2 goes on to repeat this text, which magnifies rounding until PyTorch's own
    # f32 logits are further than the tolerance from its f64 ones.
    looping = (1, len(text), 64)
    shapes = [(1, 1, 16), (1, len(text), 24), (3, 14, 16), (1, context - 8, 8), looping]
    for batch, length, steps in shapes:
        prompt = np.resize(text, (batch, length))
        expected, logits = peers.continue_greedily(theirs, prompt, steps)
        tokens = nm.tensor(prompt, names=["batch", "seq"])
        greedy = [x.tolist() for x in decoding.generate(ours, tokens, steps)]

        reader, rows = decoding.Reader(ours, batch, length + steps), []
        for token in expected:
            rows.append(reader.feed(tokens).numpy())
            tokens = nm.tensor(token[:, None], names=["batch", "seq"])
        error, agrees = np.abs(rows - logits).max(), greedy == expected.tolist()
        verdict = "same" if agrees else "DIFFER"
        if (batch, length, steps) == looping:
            precise = peers.load_language_model(folder, "float64")
            chosen, exact = peers.continue_greedily(precise, prompt, steps)
            # After other tokens, both errors would be large and any logits would pass.
            agrees &= greedy == chosen.tolist()
            our_error, their_error = (np.abs(x - exact).max() for x in (rows, logits))
            verdict += f"; from f64, ours {our_error:.1e}, PyTorch {their_error:.1e}"
            agrees &= bool(our_error <= max(TOLERANCE, 2 * their_error))
        else:
            agrees &= bool(error <= TOLERANCE)
        print(f"{batch:7}{length:8}{steps:7}{error:10.1e}  {verdict}")
        is_same &= agrees
    return is_same


def compare_resnet(source: str, files: list[str]) -> bool:
    folder = hub.download(source)
    pictures = [ImageOps.exif_transpose(Image.open(x)).convert("RGB") for x in files]
    expected = peers.classify(folder, pictures)
    model, batch = resnet.load(folder), resnet.read_pictures(folder, files)
    is_same = True
    print(f"\n{source}\n{'logits':>10}  top 5")
    for layout in (batch, batch.align_to("batch", "channel", ...)):
        logits = resnet.classify(model, layout)
        best = logits.topk(5, "label").indices.tolist()
        for file, ours, theirs, top in zip(files, logits, expected, best, strict=True):
            error = np.abs(ours.numpy() - theirs).max()
            agrees = top == np.argsort(-theirs)[:5].tolist()
            verdict = "same" if agrees else "DIFFER"
            print(f"{error:10.1e}  {verdict} {top}, {Path(file).name} {layout.names}")
            is_same &= agrees and bool(error <= TOLERANCE)
    return is_same


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pictures", nargs="*", help="by default, scikit-learn's two")
    parser.add_argument("--gpt2", default="openai-community/gpt2", help="or a folder")
    parser.add_argument(
        "--smollm2", default="HuggingFaceTB/SmolLM2-135M", help="or a folder"
    )
    parser.add_argument("--resnet", default="timm/resnet18.a1_in1k", help="or a folder")
    options = parser.parse_args()
    samples = importlib.resources.files("sklearn.datasets.images")
    files = options.pictures or [str(samples / x) for x in ("china.jpg", "flower.jpg")]
    results = [
        compare_decoding(gpt2.load, options.gpt2),
        compare_decoding(smollm2.load, options.smollm2),
        compare_resnet(options.resnet, files),
    ]
    if not all(results):
        sys.exit("error: a result differs, or a logit is further off than it may be")


if __name__ == "__main__":
    main()
