"""Samples rendered straight into NumPy arrays, without end and without a stored corpus."""

import ctypes
import json
import multiprocessing.context
import os
import sys
import threading
import warnings
import weakref
from collections.abc import Iterable, Iterator, Mapping
from ctypes import POINTER, byref, c_bool, c_char_p, c_double, c_int, c_int64, c_void_p
from typing import Any

from ._library import PathLike, checked, free, function, text, texts, thread_count
from .errors import UsageError
from .fields import Batch, Field, Sample, _Allocator, _described, _Field, _listed
from .sampler import _rank_and_size

Paths = PathLike | Iterable[PathLike]

_MAX_WORKERS = 1024
_Note = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)


class _Job(ctypes.Structure):
    _fields_ = (
        ("config", c_char_p),
        *((name, POINTER(c_char_p)) for name in ("set", "panoramas", "subjects")),
        ("out", c_char_p),
        ("seed", c_int64),
        ("samples", c_int64),
        ("samples_per_source", c_int),
        ("threads", c_int),
        ("skip_bad", c_bool),
        ("cache", c_char_p),
        ("cache_gigabytes", c_double),
        ("progress", c_void_p),
        ("note", _Note),
        ("context", c_void_p),
        *((name, c_bool) for name in ("extend", "plan_only")),
        *((name, c_int) for name in ("task", "tasks")),
    )


class _Streaming(ctypes.Structure):
    _fields_ = (
        ("split", c_char_p),
        ("pool", c_int),
        ("visit", c_int),
        ("plan", c_char_p),
        ("splits_of", c_char_p),
    )


class _Flow(ctypes.Structure):
    _fields_ = (("hand", c_int), ("field_count", c_int), ("fields", POINTER(_Field)))


_open = checked("stream_open", POINTER(_Job), POINTER(_Streaming), POINTER(c_void_p))
_close = function("stream_close", None, c_void_p)
_flow = function("stream_flow", _Flow, c_void_p)
_plan = checked("stream_plan", c_void_p, POINTER(c_char_p))
_read = checked("stream_read", c_void_p, c_int, c_int, c_int64, c_int64, c_void_p, c_int)


def _worker() -> tuple[int, int] | None:
    """This DataLoader worker's number, and how many there are."""
    data = sys.modules.get("torch.utils.data")
    worker = data.get_worker_info() if data else None
    return (worker.id, worker.num_workers) if worker else None


class Stream:
    """An endless, shuffled series of the samples that `lightmill gen` would store.

    Iterating gives a dict of arrays for each sample, or for each `batch_size` of them, and goes on
    from where the last iteration stopped. Ranks and DataLoader workers never get the same sample.

    `set` changes keys of the config. `start` is how many samples this rank has had. At most `pool`
    panoramas are in memory; if there are more, each stays for `visit` samples. Nothing is kept on
    disk unless `cache` is a folder, or True for the command's own.

    To test on a corpus that was extended, or made from fewer files, name it as `splits_of`: the
    stream then keeps its splits.
    """

    fields: dict[str, Field]
    notes: list[str]
    """What the command would have said of the inputs."""
    plan: dict[str, Any]
    """As plan.json has it: `config`, and the `sources` and `subjects` that samples point into."""

    def __init__(
        self,
        config: PathLike,
        panoramas: Paths,
        *,
        subjects: Paths | None = None,
        split: str = "train",
        splits_of: PathLike | None = None,
        fields: str | Iterable[str] | None = None,
        set: Mapping[str, object] | None = None,
        seed: int = 0,
        batch_size: int | None = None,
        start: int = 0,
        rank: int | None = None,
        world_size: int | None = None,
        threads: int | None = None,
        pool: int = 32,
        visit: int = 256,
        cache: PathLike | bool = False,
        skip_bad: bool = False,
    ) -> None:
        if min(pool, visit, 1 if batch_size is None else batch_size) < 1 or start < 0:
            raise UsageError("pool, visit and batch_size must be positive, and start not negative")
        self.rank, self.world_size = _rank_and_size(rank, world_size)
        self.split, self.batch_size, self.threads = split, batch_size, threads
        self.position = start
        self._pool, self._visit = pool, visit
        self._cache = cache if isinstance(cache, bool) else os.path.abspath(cache)
        # Workers come and go with each pass of a loader, so what they have read is kept here.
        self._taken: Any = multiprocessing.RawArray(c_int64, _MAX_WORKERS)
        changes = dict(set or {})
        if fields is not None:
            changes["fields"] = _listed(fields)
        notes: list[bytes] = []
        self._open(
            None,
            None if splits_of is None else text(splits_of),
            config=text(config),
            set=texts(
                f"{key}={value if isinstance(value, str) else json.dumps(value, default=str)}"
                for key, value in changes.items()
            ),
            panoramas=texts(panoramas),
            subjects=texts(subjects),
            seed=seed,
            skip_bad=skip_bad,
            note=_Note(lambda _, note: notes.append(note)),
        )
        self.notes = [note.decode(errors="backslashreplace") for note in notes]
        given = c_char_p()
        _plan(self._handle, byref(given))
        self._plan = given.value or b""
        free(given)
        self.plan = json.loads(self._plan)
        for skipped in self.plan["skipped"]:
            warnings.warn("{path} is left out: {reason}".format(**skipped), stacklevel=2)

    def _open(self, plan: bytes | None, splits_of: bytes | None = None, **job: Any) -> None:
        request = _Job(
            threads=thread_count(self.threads),
            cache=None if isinstance(self._cache, bool) else text(self._cache),
            cache_gigabytes=0 if self._cache else -1,
            **job,
        )
        self._handle = c_void_p()
        how = _Streaming(text(self.split), self._pool, self._visit, plan, splits_of)
        _open(request, how, self._handle)
        # At exit another thread may still be reading.
        weakref.finalize(self, _close, self._handle).atexit = False
        flow = _flow(self._handle)
        self._hand: int = flow.hand
        self.fields = _described(flow.fields[: flow.field_count])
        self._allocator = _Allocator(self.fields)
        self._lock, self._process = threading.Lock(), os.getpid()

    def __getstate__(self) -> dict[str, Any]:
        own = "_handle", "_lock", "_allocator"
        state = {key: value for key, value in vars(self).items() if key not in own}
        if not multiprocessing.context.get_spawning_popen():
            state["_taken"] = list(self._taken)
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        if isinstance(self._taken, list):
            self._taken = multiprocessing.RawArray(c_int64, self._taken)
        self._open(self._plan)

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """isinstance asks for this, so a DataLoader knows a stream though we never import torch."""
        if data := sys.modules.get("torch.utils.data"):
            data.IterableDataset.register(Stream)
        return type(self)

    def __repr__(self) -> str:
        return f"<Stream of {self.split} samples of {list(self.fields)}, at {self.position}>"

    def read(self, first: int, count: int) -> Batch:
        """The samples at `count` positions from `first` on. It does not move the stream."""
        if count < 0:
            raise UsageError(f"the count is {count}; give 0 or more")
        if self._process != os.getpid() and self._lock.locked():
            # Another thread was reading at the fork, and has left its work half done.
            self._open(self._plan)
        self._process = os.getpid()
        worker, workers = _worker() or (0, 1)
        reader, readers = self.rank * workers + worker, self.world_size * workers
        arrays, addresses = self._allocator.batch(count)
        with self._lock:
            _read(
                self._handle, reader, readers, first, count, addresses, thread_count(self.threads)
            )
        return arrays

    def __iter__(self) -> Iterator[Sample]:
        size, worker = self.batch_size or 1, _worker()
        arrays: Batch = {}
        first = end = 0
        while True:
            at = self.position // worker[1] + self._taken[worker[0]] if worker else self.position
            if not first <= at <= end - size:
                # Samples of one hand are cheapest together.
                count = max((self._hand - at % self._hand) // size, 1) * size
                first, end, arrays = at, at + count, self.read(at, count)
            if worker:
                self._taken[worker[0]] += size
            else:
                self.position += size
            rows = slice(at - first, at - first + size) if self.batch_size else at - first
            yield {name: array[rows] for name, array in arrays.items()}
