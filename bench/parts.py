"""The parts of the benchmark, by the section of the speed page that shows them."""

import re
from typing import NamedTuple

from rows import Row


class Part(NamedTuple):
    """`function` takes a scratch folder. `covers` lists what it times, as its rows name them.

    A test requires every command, built-in config and Python call to be in some part's list, and a
    run fails if a part gives no row for something in its own.
    """

    function: str
    covers: str = ""

    @property
    def names(self) -> list[str]:
        return self.covers.split(", ") if self.covers else []

    def missing(self, rows: list[Row]) -> list[str]:
        said = "\n".join(row.what for row in rows)
        return [name for name in self.names if not re.search(f"`{re.escape(name)}[` ]", said)]


SECTIONS = {
    "Making corpora": {
        "corpus": Part("lighting.corpus", "gen dual-camera"),
        "large": Part("lighting.large_sources", "gen"),
        "sequences": Part("lighting.sequences", "gen sequence"),
        "photos": Part("photos.corpus", "gen photos"),
        "configs": Part(
            "configs.configs",
            "gen dual-wide, gen front-only, gen realistic, gen sweep, gen envmapnet, "
            "gen laval-crops, gen light-map, gen portrait, gen selfie",
        ),
        "insertion": Part("insertion.corpus", "gen insertion"),
        "paired": Part("recordings.corpus", "gen paired"),
        "recordings": Part("recordings.simulated", "face record, Windows()"),
    },
    "Working with corpora": {
        "stream": Part("lighting.stream", "Stream()"),
        "reads": Part("python_reads.reads", "Corpus()"),
        "sampler": Part("python_reads.samplers", "Sampler()"),
        "corpora": Part(
            "corpora.reading",
            "verify, export, score, audit, diff, sheet, mix, publish, remake, submit, resume",
        ),
        "scale": Part("scale.scale", "split, status, finalize, inspect"),
        "policies": Part("policies.speed", "policy, compare_policies(), Policy(), battery()"),
        "settings": Part(
            "corpora.settings", "version, config, completion, manual, coverage, mask, synth"
        ),
    },
    "Panoramas": {
        "pictures": Part("pictures.commands", "crop, convert, lights"),
        "crops": Part("python_images.crops", "crop()"),
        "conversions": Part("python_images.conversions", "convert(), lights()"),
        "files": Part("python_images.files", "read_image(), write_image()"),
        "scores": Part(
            "scores.scores", "psnr(), ssim(), angular_error(), sphere_errors(), score()"
        ),
        "stitch": Part("stitching.merging", "stitch, Mosaic()"),
        "probe": Part("stitching.probes", "probe"),
    },
    "Mattes": {
        "backlit": Part("matting.backlit", "matte ratio, matte triangulate"),
        "trimaps": Part("trimaps.solving", "matte trimap, matte_trimap(), matte_layers()"),
        "plates": Part("plates.plates", "matte plate, matte_plate()"),
        "ensemble": Part("ensembles.speed", "matte ensemble, matte review, matte_ensemble()"),
        "matte-scores": Part("trimaps.scores", "matte score, matte_score()"),
        "bokeh": Part("blur.portraits", "bokeh, bokeh()"),
    },
    "Relighting, scenes and faces": {
        "batches": Part("relighting.batches", "gen portrait"),
        "relight": Part("relighting.single_images", "relight, pack, relight(), Capture()"),
        "mesh": Part("depths.meshes", "mesh, mesh(), filter_outliers()"),
        "retinex": Part("depths.albedos", "retinex, retinex()"),
        "tracer": Part("tracer.speed", "render_object(), object_errors()"),
        "insert": Part("inserting.photographs", "insert, insert(), lights_from_photo()"),
        "faces": Part("heads.models", "face build, face sample, stage"),
        "fits": Part("heads.photographs", "face fit, face relight, face export"),
    },
}
PARTS = {name: part for parts in SECTIONS.values() for name, part in parts.items()}

# These measure something other than speed, for other pages, and run only when named.
STUDIES = {
    "ensemble-errors": Part("ensembles.accuracy"),
    "trimap-errors": Part("trimaps.agreement"),
    "policy-quality": Part("policies.quality"),
    "dry-run": Part("clusters.dry_runs"),
    "calls": Part("clusters.calls"),
}
