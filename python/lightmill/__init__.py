"""Training data for lighting estimation, portrait matting and relighting, as NumPy arrays."""

from ._library import version as __version__
from .corpus import Corpus
from .errors import DataError, Error, ResourceError, UsageError
from .fields import Batch, Field, Sample
from .sampler import Sampler
from .scores import Figure, angular_error, psnr, score, sphere_errors, ssim
from .stream import Stream

__all__ = [
    "Batch",
    "Corpus",
    "DataError",
    "Error",
    "Field",
    "Figure",
    "ResourceError",
    "Sample",
    "Sampler",
    "Stream",
    "UsageError",
    "__version__",
    "angular_error",
    "psnr",
    "score",
    "sphere_errors",
    "ssim",
]
