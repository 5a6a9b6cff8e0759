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
        "corpus": Part("lighting.corpus"),
        "large": Part("lighting.large_sources"),
        "sensors": Part("sensors.sensors"),
        "sequences": Part("sequences.sequences"),
        "photos": Part("photos.corpus"),
        "insertion": Part("insertion.corpus"),
    },
    "Working with corpora": {
        "scale": Part("scale.scale"),
        "scenes": Part("scenes.grouping"),
        "stream": Part("lighting.stream"),
        "reads": Part("python_reads.reads"),
    },
    "Panoramas": {
        "pictures": Part("pictures.commands"),
        "arrays": Part("python_images.arrays"),
        "fisheye": Part("python_images.fisheyes"),
        "scores": Part("scores.scores"),
        "stitch": Part("stitching.merging"),
        "probe": Part("stitching.probes"),
    },
    "Mattes": {
        "matting": Part("matting.ratio"),
        "trimaps": Part("trimaps.trimaps"),
        "plates": Part("plates.plates"),
        "ensemble": Part("ensembles.speed"),
        "bokeh": Part("blur.bokeh"),
    },
    "Relighting, scenes and faces": {
        "relighting": Part("relighting.relighting"),
        "mesh": Part("depths.meshes"),
        "retinex": Part("depths.albedos"),
    },
}
PARTS = {name: part for parts in SECTIONS.values() for name, part in parts.items()}

# These measure something other than speed, for other pages, and run only when named.
STUDIES = {
    "ensemble-errors": Part("ensembles.accuracy"),
    "dry-run": Part("clusters.dry_runs"),
    "calls": Part("clusters.calls"),
}
