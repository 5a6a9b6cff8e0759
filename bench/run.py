"""Times lightmill beside its peers, and prints a Markdown table. Name parts to run only those."""

import os
import sys
import tempfile
from pathlib import Path

os.environ["OPENCV_IO_ENABLE_OPENEXR"] = "1"

import blur
import clusters
import depths
import ensembles
import insertion
import lighting
import matting
import photos
import pictures
import plates
import python_images
import python_reads
import relighting
import scale
import scenes
import scores
import sensors
import sequences
import stitching
import trimaps
from timing import BUILD, CORES, ROUNDS, SHARED

PARTS = {
    "corpus": lighting.corpus,
    "stream": lighting.stream,
    "sensors": sensors.sensors,
    "large": lighting.large_sources,
    "pictures": pictures.commands,
    "relighting": relighting.relighting,
    "matting": matting.ratio,
    "trimaps": trimaps.trimaps,
    "bokeh": blur.bokeh,
    "mesh": depths.meshes,
    "retinex": depths.albedos,
    "photos": photos.corpus,
    "ensemble": ensembles.speed,
    "ensemble-errors": ensembles.accuracy,
    "plates": plates.plates,
    "scale": scale.scale,
    "scenes": scenes.grouping,
    "dry-run": clusters.dry_runs,
    "calls": clusters.calls,
    "reads": python_reads.reads,
    "arrays": python_images.arrays,
    "fisheye": python_images.fisheyes,
    "scores": scores.scores,
    "sequences": sequences.sequences,
    "stitch": stitching.merging,
    "probe": stitching.probes,
    "insertion": insertion.corpus,
}


def main() -> None:
    names = sys.argv[1:] or list(PARTS)
    if not set(names) <= set(PARTS):
        sys.exit(f"the parts are: {', '.join(PARTS)}")
    if not (SHARED / "peers").is_dir():
        sys.exit(f"{SHARED} has no peers and data; set LIGHTMILL_SHARED to their folder")
    print(f"Whole processes on {CORES} cores; the median of {ROUNDS} runs.\n")
    print("| Work | lightmill | Against | Ratio | Target |\n|---|---|---|---|---|", flush=True)
    with tempfile.TemporaryDirectory(prefix="work-", dir=BUILD / "bench") as work:
        for name in names:
            PARTS[name](Path(work))


if __name__ == "__main__":
    main()
