"""Training data for lighting estimation, portrait matting and relighting, as NumPy arrays."""

from ._library import version as __version__
from .blur import bokeh
from .corpus import Corpus
from .depths import Surface, filter_outliers, mesh, retinex
from .ensembles import matte_ensemble
from .errors import DataError, Error, ResourceError, UsageError
from .fields import Batch, Field, Sample
from .images import convert, crop, read_image, write_image
from .inserting import Inserted, insert, lights_from_photo
from .mosaics import Light, Lighting, Mosaic, Placing, lights
from .plates import PlateMatte, matte_plate
from .policies import Policy, battery, compare_policies
from .relighting import Capture, relight
from .sampler import Sampler
from .scores import Figure, angular_error, object_errors, psnr, score, sphere_errors, ssim
from .showcases import ObjectLayers, render_object
from .stream import Stream
from .trimaps import MatteErrors, TrimapMatte, matte_layers, matte_score, matte_trimap
from .windows import Windows

__all__ = [
    "Batch",
    "Capture",
    "Corpus",
    "DataError",
    "Error",
    "Field",
    "Figure",
    "Inserted",
    "Light",
    "Lighting",
    "MatteErrors",
    "Mosaic",
    "ObjectLayers",
    "Placing",
    "PlateMatte",
    "Policy",
    "ResourceError",
    "Sample",
    "Sampler",
    "Stream",
    "Surface",
    "TrimapMatte",
    "UsageError",
    "Windows",
    "__version__",
    "angular_error",
    "battery",
    "bokeh",
    "compare_policies",
    "convert",
    "crop",
    "filter_outliers",
    "insert",
    "lights",
    "lights_from_photo",
    "matte_ensemble",
    "matte_layers",
    "matte_plate",
    "matte_score",
    "matte_trimap",
    "mesh",
    "object_errors",
    "psnr",
    "read_image",
    "relight",
    "render_object",
    "retinex",
    "score",
    "sphere_errors",
    "ssim",
    "write_image",
]
