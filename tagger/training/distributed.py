"""Training under torchrun: each process takes a shard of every step."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any, TypeVar

import torch.distributed.nn  # noqa: F401 (a later import would keep the group in default arguments)
from torch import Tensor, distributed, nn
from torch.nn.parallel import DistributedDataParallel

from tagger.nn.network import Network
from tagger.training.team import Team

Value = TypeVar("Value")


class Processes(Team):
    def __init__(self) -> None:
        self.rank, self.size = distributed.get_rank(), distributed.get_world_size()

    def agree(self, value: Value) -> Value:
        box = [value]
        distributed.broadcast_object_list(box)
        return box[0]

    def next_job(self) -> Any:
        with suppress(RuntimeError):  # the first process has failed, and has said why
            return self.agree(None)
        return None


@contextmanager
def joined() -> Iterator[Processes]:
    # The others may wait for as long as the first trains alone. If one dies, torchrun ends all.
    distributed.init_process_group("gloo", timeout=timedelta(days=30))
    try:
        yield Processes()
    finally:
        # The group's threads end only with its last reference. One that outlives Python aborts it.
        gc.collect()
        distributed.destroy_process_group()


def gathered(value: Value) -> list[Value]:
    """Every process's value, by rank."""
    values = [value] * distributed.get_world_size()
    distributed.all_gather_object(values, value)
    return values


def shared_loss(network: Network) -> nn.Module:
    """`network.loss`, whose backward pass leaves the mean gradient of all processes."""
    return DistributedDataParallel(_Loss(network), broadcast_buffers=False)


class _Loss(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, *arguments: Any) -> Tensor:
        return self.network.loss(*arguments)
