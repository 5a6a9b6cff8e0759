"""Training data for lighting estimation, portrait matting and relighting, as NumPy arrays."""

from ._library import version as __version__
from .corpus import Corpus
from .errors import DataError, Error, ResourceError, UsageError
from .fields import Batch, Field, Sample
from .sampler import Sampler
from .stream import Stream

__all__ = [
    "Batch",
    "Corpus",
    "DataError",
    "Error",
    "Field",
    "ResourceError",
    "Sample",
    "Sampler",
    "Stream",
    "UsageError",
    "__version__",
]
