"""The fields of a sample, and arrays to hold them."""

import ctypes
import math
from collections import deque
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._library import address
from .errors import UsageError

Sample = dict[str, Any]
"""By field: an array, or a NumPy scalar where the field is one number."""
Batch = dict[str, NDArray[Any]]
"""By field: an array whose first axis is the sample."""
Addresses: TypeAlias = "ctypes.Array[ctypes.c_void_p]"

_REUSED_BYTES = range(1 << 18, 1 << 29)


@dataclass(frozen=True)
class Field:
    """What one sample holds under a name."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    meaning: str
    units: str
    encoding: str


class _Field(ctypes.Structure):
    _fields_ = (
        *((name, ctypes.c_char_p) for name in ("name", "type", "meaning", "units", "encoding")),
        ("rank", ctypes.c_int),
        ("shape", ctypes.c_int * 4),
    )


def _described(fields: list[_Field]) -> dict[str, Field]:
    return {
        field.name.decode(): Field(
            np.dtype(field.type.decode()),
            tuple(field.shape[: field.rank]),
            *(words.decode() for words in (field.meaning, field.units, field.encoding)),
        )
        for field in fields
    }


class _Lease:
    """Memory that returns to `spares` once no array refers to it."""

    def __init__(self, memory: NDArray[Any], spares: deque[NDArray[Any]]) -> None:
        self._memory, self._spares = memory, spares
        self.__array_interface__ = memory.__array_interface__

    def __del__(self) -> None:
        self._spares.append(self._memory)


class _Allocator:
    """Makes an array for each field.

    The system clears fresh memory, which for a batch costs half as much as filling it. So a large
    array reuses the memory of one that the program has let go of.
    """

    def __init__(self, fields: Mapping[str, Field]) -> None:
        self._forms = [(name, field.shape, field.dtype) for name, field in fields.items()]
        self._spares: dict[str, deque[NDArray[Any]]] = {name: deque(maxlen=1) for name in fields}
        self._addresses = ctypes.c_void_p * len(fields)

    def sample(self) -> tuple[Batch, Addresses]:
        return self._located({name: np.empty(shape, dtype) for name, shape, dtype in self._forms})

    def batch(self, count: int) -> tuple[Batch, Addresses]:
        return self._located(
            {name: self._array(name, (count, *shape), dtype) for name, shape, dtype in self._forms}
        )

    def _located(self, arrays: Batch) -> tuple[Batch, Addresses]:
        return arrays, self._addresses(*map(address, arrays.values()))

    def _array(self, name: str, shape: tuple[int, ...], dtype: np.dtype[Any]) -> NDArray[Any]:
        if math.prod(shape) * dtype.itemsize not in _REUSED_BYTES:
            return np.empty(shape, dtype)
        spares = self._spares[name]
        with suppress(IndexError):
            if (spare := spares.pop()).shape == shape:
                return np.asarray(_Lease(spare, spares))
        return np.asarray(_Lease(np.empty(shape, dtype), spares))


def _listed(fields: str | Iterable[str] | None) -> list[str]:
    names = [] if fields is None else [fields] if isinstance(fields, str) else list(fields)
    if fields is not None and not names:
        raise UsageError("fields is empty; name some, or leave it out to read all")
    return names
