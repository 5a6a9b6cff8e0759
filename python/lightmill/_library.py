"""The C library, and the means to call it. ctypes releases the GIL for every call."""

import ctypes
import multiprocessing
import os
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from .errors import DataError, Error, ResourceError, UsageError

PathLike = str | os.PathLike[str]

_MOST_THREADS = 4096
# By lightmill_status.
_ERRORS = {1: DataError, 2: UsageError, 3: ResourceError}


def _location() -> Path:
    """Inside the package once it is installed; in a checkout, where `make` put it."""
    package = Path(__file__).resolve().parent
    checkout = package.parent.parent
    if (checkout / "api" / "lightmill.h").exists():
        return checkout / os.environ.get("LIGHTMILL_BUILD", "build") / "liblightmill.so"
    return package / "liblightmill.so"


@cache
def _library() -> ctypes.CDLL:
    try:
        return ctypes.CDLL(str(_location()))
    except OSError as error:
        raise ImportError(
            f"lightmill's C library does not load: {error}. In a checkout, run `make`; otherwise "
            "install the libraries of scripts/packages.txt, or build a wheel on this system"
        ) from error


def function(name: str, result: Any, *arguments: Any) -> Callable[..., Any]:
    """`lightmill_<name>`, given the ctypes of its result and arguments."""
    return ctypes.CFUNCTYPE(result, *arguments)((f"lightmill_{name}", _library()))


_message = function("error", ctypes.c_char_p)
free = function("free", None, ctypes.c_void_p)
version: str = function("version", ctypes.c_char_p)().decode()


def checked(name: str, *arguments: Any) -> Callable[..., None]:
    """The same for a function that returns a status: a failure is raised."""
    call = function(name, ctypes.c_int, *arguments)

    def checked_call(*values: Any) -> None:
        if status := call(*values):
            raise _ERRORS.get(status, Error)(_message().decode(errors="backslashreplace"))

    return checked_call


def text(value: PathLike | None) -> bytes | None:
    """A path or a name as a C string, and None as NULL."""
    if value is None:
        return None
    encoded = os.fsencode(value)
    if b"\0" in encoded:
        raise UsageError(f"{value!r} holds a zero byte, which no path or name can")
    return encoded


def texts(values: PathLike | Iterable[PathLike] | None) -> "ctypes.Array[ctypes.c_char_p]":
    """None, one or several paths or names, as a list that ends with NULL."""
    if isinstance(values, str | os.PathLike):
        values = [values]
    items = [text(value) for value in values or ()]
    return (ctypes.c_char_p * (len(items) + 1))(*items)


def address(array: NDArray[Any]) -> int:
    """Of an array's first value. The caller keeps the array alive."""
    return array.ctypes.data


def thread_count(threads: int | None) -> int:
    """As the C API takes it. By default every core, but one in a worker, which has siblings."""
    if threads is None:
        return 1 if multiprocessing.parent_process() else 0
    if not 0 <= threads <= _MOST_THREADS:
        raise UsageError(f"threads is 1 to {_MOST_THREADS}, or 0 for every core, not {threads}")
    return threads
