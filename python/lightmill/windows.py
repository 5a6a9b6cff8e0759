"""Consecutive frames of a corpus of video, as a map-style dataset."""

import operator
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, SupportsIndex

import numpy as np
from numpy.typing import NDArray

from ._library import PathLike
from .corpus import Corpus, Indices
from .errors import UsageError
from .fields import Batch


class Windows:
    """Every `length` consecutive samples of one split of a `paired` or `sequence` corpus.

    `windows[i]` is a dict whose arrays have time as their first axis. A list, an array or a slice
    of indices gives a batch, with the window first and time second. No window crosses a split, a
    recording or a break. Within each unbroken stretch they start `stride` samples apart. The other
    arguments are as for `Corpus`.
    """

    frames: Corpus
    """The samples themselves."""
    starts: NDArray[np.intp]
    """Each window's first index in `frames`."""

    def __init__(
        self,
        path: PathLike,
        split: str = "train",
        length: int = 11,
        fields: str | Iterable[str] | None = None,
        *,
        stride: int = 1,
        threads: int | None = None,
        open_files: int | None = None,
    ) -> None:
        if operator.index(length) < 1 or operator.index(stride) < 1:
            raise UsageError(f"length is {length} and stride {stride}; both must be at least 1")
        self.length = length
        self.frames = Corpus(path, split, fields, threads=threads, open_files=open_files)
        if self.frames.members:
            raise UsageError(f"{path}: a mixture shuffles its frames; open each of its members")
        try:
            marks = Corpus(path, split, ["source", "step"], threads=threads)[:]
        except UsageError as error:
            raise UsageError(
                f"{path}: windows need the field 'step', which the paired recipe stores"
            ) from error
        # A corpus that was extended has a source's later frames after those of other sources.
        self._order = np.argsort(marks["source"], kind="stable")
        source, step = marks["source"][self._order], marks["step"][self._order]
        breaks = np.flatnonzero((np.diff(source) != 0) | (np.diff(step) != 1)) + 1
        stretches = zip([0, *breaks], [*breaks, len(source)], strict=True)
        self._firsts = np.concatenate(
            [np.arange(first, end - length + 1, stride) for first, end in stretches]
        )
        self.starts = self._order[self._firsts]

    def __repr__(self) -> str:
        return f"<Windows: {len(self)} of {self.length} frames in {self.frames!r}>"

    def __len__(self) -> int:
        return len(self._firsts)

    def __iter__(self) -> Iterator[Batch]:
        return (self[index] for index in range(len(self)))

    def places(self, index: SupportsIndex | Indices) -> NDArray[np.intp]:
        """The indices in `frames` of one window, or of several."""
        chosen: Any = list(index) if isinstance(index, Sequence) else index
        places: NDArray[np.intp] = self._order[
            np.add.outer(self._firsts[chosen], np.arange(self.length))
        ]
        return places

    def __getitem__(self, index: SupportsIndex | Indices) -> Batch:
        places = self.places(index)
        return {
            name: array.reshape(places.shape + array.shape[1:])
            for name, array in self.frames[places.ravel()].items()
        }
