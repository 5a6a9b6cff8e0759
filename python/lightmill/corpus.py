"""A stored corpus or mixture, as a map-style dataset."""

import ctypes
import json
import operator
import os
import warnings
import weakref
from collections.abc import Iterable, Iterator, Sequence
from ctypes import POINTER, byref, c_bool, c_char_p, c_int, c_int64, c_void_p
from typing import Any, SupportsIndex, overload

import numpy as np
from numpy.typing import NDArray

from ._library import PathLike, address, checked, free, function, text, texts, thread_count
from .errors import DataError
from .fields import Batch, Field, Sample, _Allocator, _described, _Field, _listed
from .sampler import _Draw

Indices = Sequence[int] | NDArray[np.integer[Any]] | slice


class _Selection(ctypes.Structure):
    _fields_ = (
        ("path", c_char_p),
        ("split", c_char_p),
        ("fields", POINTER(c_char_p)),
        ("open_files", c_int),
        ("lazy", c_bool),
    )


class _Contents(ctypes.Structure):
    _fields_ = (
        ("length", c_int64),
        ("members", c_int),
        ("field_count", c_int),
        ("fields", POINTER(_Field)),
    )


_open = checked("corpus_open", POINTER(_Selection), POINTER(c_void_p))
_close = function("corpus_close", None, c_void_p)
_contents = function("corpus_contents", _Contents, c_void_p)
_manifest = checked("corpus_manifest", c_void_p, c_int, POINTER(c_char_p))
_read = checked("corpus_read", c_void_p, c_int64, c_void_p, c_int64, c_void_p, c_int)


class Corpus:
    """One split of a corpus, a mixture or a single shard.

    `corpus[i]` is a dict with an array for each field. A list, an array or a slice of indices gives
    a batch: one dict whose arrays have the sample as their first axis.

    `fields` names the fields to read, or has patterns such as "front/*". `threads` share a batch:
    by default every core, but one in a worker process. At most `open_files` shards are open at once
    in each process.
    """

    fields: dict[str, Field]
    members: int
    """How many corpora a mixture has; 0 if this is not one."""

    def __init__(
        self,
        path: PathLike,
        split: str = "train",
        fields: str | Iterable[str] | None = None,
        *,
        threads: int | None = None,
        open_files: int | None = None,
    ) -> None:
        self.path = os.path.join(os.getcwd(), os.path.expanduser(path))
        self.split, self.threads, self.epoch = split, threads, 0
        self._names, self._open_files = _listed(fields), open_files
        thread_count(threads)
        self._open(lazy=False)
        if not self._length:
            warnings.warn(f"{self.path}: the split '{split}' has no samples", stacklevel=2)

    def _open(self, lazy: bool) -> None:
        names = texts(self._names)
        selection = _Selection(
            text(self.path), text(self.split), names, self._open_files or 0, lazy
        )
        self._handle = c_void_p()
        _open(selection, byref(self._handle))
        # At exit another thread may still be reading.
        weakref.finalize(self, _close, self._handle).atexit = False
        contents = _contents(self._handle)
        self._length: int = contents.length
        self.members = contents.members
        self.fields = _described(contents.fields[: contents.field_count])
        self._allocator = _Allocator(self.fields)

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_handle": None, "_allocator": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._open(lazy=True)
        if (self._length, self.fields) != (state["_length"], state["fields"]):
            raise DataError(f"{self.path}: it has changed since it was opened; open it again")

    def __repr__(self) -> str:
        return f"<Corpus {self.path!r}: {self._length} {self.split} samples of {list(self.fields)}>"

    def __len__(self) -> int:
        return self._length

    def __iter__(self) -> Iterator[Sample]:
        return (self[index] for index in range(self._length))

    def manifest(self, member: int = 0) -> dict[str, Any]:
        """What corpus.json holds, with the `sources` that the field `source` indexes."""
        encoded = c_char_p()
        _manifest(self._handle, member, byref(encoded))
        try:
            return dict(json.loads(encoded.value or b""))
        finally:
            free(encoded)

    def set_epoch(self, epoch: int) -> None:
        """Chooses a mixture's draw, unless indices come from a `Sampler`, which brings its own."""
        self.epoch = epoch

    @overload
    def __getitem__(self, index: Indices) -> Batch: ...
    @overload
    def __getitem__(self, index: SupportsIndex) -> Sample: ...
    def __getitem__(self, index: Any) -> Batch | Sample:
        if isinstance(index, slice):
            return self._batch(np.arange(*index.indices(self._length)))
        if not isinstance(index, int) and (isinstance(index, Sequence) or np.ndim(index)):
            return self._batch(index)
        place = c_int64(self._place(operator.index(index)))
        arrays, addresses = self._allocator.sample()
        _read(self._handle, self._epoch_of(index), byref(place), 1, addresses, 1)
        return {name: array if array.ndim else array[()] for name, array in arrays.items()}

    def __getitems__(self, indices: Sequence[int]) -> list[Sample]:
        """The samples of one batch, which is how PyTorch's DataLoader asks for them."""
        batch = self._batch(indices)
        return [dict(zip(batch, rows, strict=True)) for rows in zip(*batch.values(), strict=True)]

    def _epoch_of(self, index: object) -> int:
        return index.epoch if isinstance(index, _Draw) else self.epoch

    def _place(self, index: int) -> int:
        if not -self._length <= index < self._length:
            raise IndexError(f"there is no sample {index}: '{self.split}' has {self._length}")
        return index % self._length

    def _batch(self, indices: Any) -> Batch:
        places = np.asarray(indices)
        if places.ndim != 1 or (places.size and places.dtype.kind not in "iu"):
            raise TypeError(f"indices are one row of integers, not {indices!r:.60}")
        arrays, addresses = self._allocator.batch(places.size)
        if places.size:
            self._place(int(places.min()))
            self._place(int(places.max()))
            places = places.astype(np.int64) % self._length
            epoch, threads = self._epoch_of(indices[0]), thread_count(self.threads)
            _read(self._handle, epoch, address(places), places.size, addresses, threads)
        return arrays
