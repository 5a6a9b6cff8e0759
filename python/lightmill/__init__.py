"""Training data for lighting estimation, portrait matting and relighting, as NumPy arrays."""

from ._library import version as __version__
from .errors import DataError, Error, ResourceError, UsageError

__all__ = [
    "DataError",
    "Error",
    "ResourceError",
    "UsageError",
    "__version__",
]
