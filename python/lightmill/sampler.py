"""The order in which each rank reads a dataset."""

import os
import sys
from collections.abc import Iterator, Sized
from ctypes import c_int64, c_void_p
from itertools import chain

import numpy as np

from ._library import address, checked
from .errors import UsageError

_BLOCK = 4096
_shuffle = checked("shuffle", c_int64, c_int64, c_int64, c_void_p, c_int64)


class _Draw(int):
    """An index that takes its epoch along, which a persistent worker could not otherwise learn."""

    epoch: int


def _draw(index: int, epoch: int) -> _Draw:
    draw = _Draw(index)
    draw.epoch = epoch
    return draw


def _rank_and_size(rank: int | None, world_size: int | None) -> tuple[int, int]:
    """As given; else as torch.distributed has them, or as torchrun's variables do."""
    if rank is None or world_size is None:
        distributed = sys.modules.get("torch.distributed")
        if distributed and distributed.is_available() and distributed.is_initialized():
            found = distributed.get_rank(), distributed.get_world_size()
        elif "RANK" in os.environ and "WORLD_SIZE" in os.environ:
            found = int(os.environ["RANK"]), int(os.environ["WORLD_SIZE"])
        elif (world_size or 1) > 1:
            raise UsageError(f"world_size is {world_size}, so give this process's rank too")
        else:
            found = 0, 1
        rank = found[0] if rank is None else rank
        world_size = found[1] if world_size is None else world_size
    if not 0 <= rank < world_size:
        raise UsageError(f"rank {rank} is not among {world_size}; ranks count from 0")
    return rank, world_size


class Sampler:
    """This rank's indices for one epoch, in constant memory.

    Ranks take turns along one order, which depends only on `seed` and the epoch. All get as many
    indices: the last turn is filled up from the start of the order, or left out with `drop_last`.
    """

    def __init__(
        self,
        dataset: Sized,
        *,
        shuffle: bool = True,
        seed: int = 0,
        rank: int | None = None,
        world_size: int | None = None,
        drop_last: bool = False,
    ) -> None:
        self.rank, self.world_size = _rank_and_size(rank, world_size)
        self.shuffle, self.seed = shuffle, seed
        self._length, self._mixed = len(dataset), bool(getattr(dataset, "members", 0))
        self._turns = (self._length + (0 if drop_last else self.world_size - 1)) // self.world_size
        self.set_epoch(0)

    def set_epoch(self, epoch: int, done: int = 0) -> None:
        """Call it before each epoch. To resume, `done` is how many samples this rank has used.

        The sampler cannot count those itself, since a loader reads ahead of the training loop.
        """
        if epoch < 0 or not 0 <= done <= self._turns:
            raise UsageError(
                f"there is no sample {done} of epoch {epoch}: epochs count from 0, and this rank "
                f"has {self._turns} samples in each"
            )
        self.epoch, self.done = epoch, done

    def __len__(self) -> int:
        return self._turns - self.done

    def __iter__(self) -> Iterator[int]:
        return chain.from_iterable(self._blocks(self.epoch, self.done))

    def _blocks(self, epoch: int, done: int) -> Iterator[list[int]]:
        for start in range(done, self._turns, _BLOCK):
            step, end = self.world_size, min(start + _BLOCK, self._turns)
            places = np.arange(start * step + self.rank, end * step, step, dtype=np.int64)
            places[-1] %= self._length  # Only the last turn can pass the end.
            if self.shuffle:
                _shuffle(self.seed, epoch, self._length, address(places), places.size)
            indices = places.tolist()
            yield [_draw(index, epoch) for index in indices] if self._mixed else indices
