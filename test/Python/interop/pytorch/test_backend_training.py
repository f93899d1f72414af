"""Optimisers, autocast and ranks with the `torch.compile` back end."""

import copy

import named_mlir as nm
import pytest
import torch
from torch import nn

from backend_checks import (
    compiled,
    leaf,
    start_afresh,  # noqa: F401
)

ENVIRONMENTS = ["torch", "torch-2.9"]

pytestmark = pytest.mark.filterwarnings("ignore:::torch")


@pytest.mark.parametrize("foreach", [False, True])
def test_training_steps_with_buffers_and_an_optimizer(foreach):
    model = nn.Sequential(nn.Conv1d(3, 4, 2, bias=False), nn.BatchNorm1d(4), nn.PReLU())
    twin, x = copy.deepcopy(model), torch.randn(5, 3, 6)
    for module, wrap in (model, lambda f: f), (twin, compiled):
        optimizer, forward = (
            torch.optim.AdamW(module.parameters(), foreach=foreach),
            wrap(module),
        )
        step = optimizer.step
        if module is twin:
            step = torch.compile(step, backend="named", options={"fallback": False})
        for _ in range(3):
            optimizer.zero_grad()
            forward(x).sin().sum().backward()
            step()
    torch.testing.assert_close(twin.state_dict(), model.state_dict())


def test_autocast():
    model = nn.Sequential(
        nn.Linear(16, 16), nn.LayerNorm(16), nn.GELU(), nn.Linear(16, 4)
    )
    x = leaf(8, 16)
    with torch.autocast("cpu"):
        results = compiled(model)(x), model(x)
    gradients = [
        torch.autograd.grad(y.sum(), [x, *model.parameters()]) for y in results
    ]
    assert results[0].dtype == torch.bfloat16
    torch.testing.assert_close(*results, rtol=0.02, atol=0.02)
    torch.testing.assert_close(*gradients, rtol=0.05, atol=0.05)


class Layers(nn.ModuleList):
    """PyTorch 2.9 would not compile one of its own classes here."""

    def forward(self, x):
        for layer in self:
            x = layer(x).tanh()
        return x


def train_on_rank(rank, folder):
    torch.distributed.init_process_group(
        "gloo", init_method=f"file://{folder}/store", rank=rank, world_size=2
    )
    torch.manual_seed(0)
    model = Layers([nn.Linear(*sizes) for sizes in ((64, 700), (700, 700), (700, 3))])
    whole, batch = copy.deepcopy(model), torch.randn(8, 64)
    # Several buckets make Dynamo split the graph.
    parallel = nn.parallel.DistributedDataParallel(model, bucket_cap_mb=1)
    ours = torch.compile(parallel, backend="named", options={"fallback": False})
    for module, x in (ours, batch.chunk(2)[rank]), (whole, batch):
        optimizer = torch.optim.SGD(module.parameters(), lr=0.1)
        for _ in range(3):
            optimizer.zero_grad()
            module(x).square().mean().backward()
            optimizer.step()
    torch.testing.assert_close(model.state_dict(), whole.state_dict())
    assert sum(nm.cache_info().values())
    torch.distributed.destroy_process_group()


def test_distributed_data_parallel(tmp_path, monkeypatch):
    monkeypatch.setenv("GLOO_SOCKET_IFNAME", "lo")
    torch.multiprocessing.spawn(train_on_rank, (tmp_path,), nprocs=2)
