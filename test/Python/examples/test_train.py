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


def test_the_weights_change_in_place():
    weights, batches = small_models.make_training(train)
    state = train.start(weights)
    arrays = nm.tree_map(lambda x: x.numpy(), state)
    before = nm.tree_map(np.copy, arrays)
    returned, _ = nm.jit(train.take_step)(state, batches[0])
    assert returned.weights["tokens"] is weights["tokens"]
    assert arrays.steps == 1
    for old, new in zip(before[:3], arrays[:3], strict=True):
        assert all((old[key] != new[key]).any() for key in old)


@pytest.mark.parametrize("ranks, name", [(1, "batch"), (2, "hidden")])
def test_a_resumed_run_equals_an_unbroken_one(name, monkeypatch, tmp_path):
    monkeypatch.setattr(train, "SIZES", small_models.TRAINING_SIZES)
    monkeypatch.setattr(train, "LAYERS", 1)
    whole, parts, shard = tmp_path / "whole", tmp_path / "parts", f"--shard={name}"
    # Each rank has a folder of its own, so each saves the state.
    monkeypatch.setattr(nm, "get_rank", lambda: 0)
    run_main(train, "--steps=5", f"--save={whole}", shard)
    run_main(train, "--steps=2", f"--save={parts}", shard)
    run_main(train, "--steps=3", f"--resume={parts}", f"--save={parts}", shard)
    assert nm.load_tensors(parts)["steps"].item() == 5
    assert parts.read_bytes() == whole.read_bytes()
    monkeypatch.setattr(train, "LAYERS", 2)
    with raises(SystemExit):
        run_main(train, f"--resume={parts}")
