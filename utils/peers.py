"""What other libraries compute for the example models, from the same folders."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import timm
import torch
import transformers
from numpy.typing import NDArray
from PIL import Image

torch.set_grad_enabled(False)
transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load_language_model(folder: str, dtype: str = "float32") -> Any:
    return transformers.AutoModelForCausalLM.from_pretrained(folder, dtype=dtype)


def continue_greedily(
    model: Any, prompt: NDArray[np.int64], count: int
) -> tuple[NDArray[np.int64], NDArray[np.float32]]:
    """The tokens, as [step, batch], and their logits, as [step, batch, vocab]."""
    tokens = torch.from_numpy(prompt)
    output = model.generate(
        tokens,
        attention_mask=torch.ones_like(tokens),
        do_sample=False,
        max_new_tokens=count,
        eos_token_id=None,
        output_logits=True,
        return_dict_in_generate=True,
    )
    return output.sequences[:, -count:].T.numpy(), torch.stack(output.logits).numpy()


def classify(folder: str, pictures: Sequence[Image.Image]) -> NDArray[np.float32]:
    """Logits, as [picture, label], with timm's own preparation of each picture."""
    model = timm.create_model(f"local-dir:{folder}", pretrained=True).eval()
    prepare = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    return np.asarray(model(torch.stack([prepare(x) for x in pictures])))
