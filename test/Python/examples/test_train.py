"""examples/train.py follows the losses that PyTorch had from the same weights."""

import named_mlir as nm
import numpy as np
import pytest

import small_models
import train
from checks import raises, run_main


@pytest.mark.parametrize(
    "ranks, name", [(1, "batch"), (2, "batch"), (2, "hidden"), (2, "head")]
)
def test_losses(name):
    want = small_models.read_recorded("training")
    assert want[-1] < want[0] - 0.4
    weights, batches = small_models.make_training(train)
    step, state, losses = nm.jit(train.take_step, shard=name), train.start(weights), []
    for batch in batches:
        state, loss = step(state, batch)
        losses.append(loss.item())
    np.testing.assert_allclose(losses, want, rtol=0, atol=1e-3)

    points = np.array_split(
        range(small_models.TRAINING_SIZES[name]), nm.get_world_size()
    )
    for tensor in (x for part in state[:3] for x in part.values()):
        if name in tensor.names:
            assert nm.local_part(tensor).size(name) == len(points[nm.get_rank()])
    assert "all_gather" not in step.mlir(state, batches[0])


def test_command(monkeypatch):
    monkeypatch.setattr(train, "SIZES", small_models.TRAINING_SIZES)
    monkeypatch.setattr(train, "LAYERS", 1)
    assert run_main(train, "--steps=2").startswith("loss 5.")
    with raises(SystemExit):
        run_main(train, "no-such-file")
