"""Repair of real files, as the split command counts it."""

import cv2
import h5py
import numpy as np
import OpenEXR
import pytest
from sphere import directions
from support import DATA, lightmill, needs_data, report, write_pfm


def repairs(path):
    return report("split", path)["sources"][0]["repairs"]


def nadir_cap(width, degrees):
    return directions(width, width // 2)[..., 1] < -np.cos(np.radians(degrees))


def test_each_fault_is_counted_and_noted(tmp_path):
    image = np.ones((64, 128, 3), np.float32)
    image[3, 5:8, 1] = np.nan
    image[9, 9], image[9, 20], image[9, 30] = np.inf, -np.inf, 1e30
    image[20, :5, 0] = -0.01
    hole = nadir_cap(128, 30)
    image[hole] = 0
    file = write_pfm(tmp_path / "a.pfm", image)
    assert repairs(file) == {"nan": 3, "infinite": 3, "negative": 5, "hole": hole.sum()}
    note = "3 NaN, 3 infinite and 5 negative texels, and 1 tripod hole"
    assert note in lightmill("split", file).stderr


@needs_data
def test_negatives_of_lossy_compression_are_counted():
    file = DATA / "panoramas/pmndrs_apartment_512.exr"
    pixels = OpenEXR.File(str(file)).channels()["RGB"].pixels
    assert repairs(file)["negative"] == pytest.approx((pixels < 0).any(-1).sum(), rel=0.05)


@needs_data
@pytest.mark.parametrize("name", ["lebombo", "leadenhall_market", "dikhololo_night"])
@pytest.mark.parametrize(("damage", "rows"), [("none", 0), ("resize", 5), ("lossy", 12)])
def test_a_hole_takes_in_its_fringe_and_little_more(tmp_path, name, damage, rows):
    image = cv2.imread(str(DATA / f"panoramas/{name}_1k.hdr"), cv2.IMREAD_UNCHANGED)
    hole = nadir_cap(1024, 30)
    image[hole] = 0
    if damage == "resize":
        small = cv2.resize(image, (600, 300), interpolation=cv2.INTER_AREA)
        image = cv2.resize(small, (1024, 512), interpolation=cv2.INTER_LANCZOS4)
    compression = OpenEXR.DWAB_COMPRESSION if damage == "lossy" else OpenEXR.NO_COMPRESSION
    OpenEXR.File({"compression": compression}, {"RGB": image}).write(str(tmp_path / "a.exr"))
    assert 0 <= repairs(tmp_path / "a.exr")["hole"] - hole.sum() <= rows * 1024


def test_a_corpus_marks_what_was_made_up(tmp_path):
    image = np.ones((256, 512, 3), np.float32)
    image[nadir_cap(512, 30)] = 0
    image[41, 101] = np.nan
    file = write_pfm(tmp_path / "a.pfm", image)
    out = tmp_path / "out"
    words = ["--panoramas", file, "--out", out, "--samples", 1, "--set", "frame=world"]
    lightmill("gen", "dual-camera", *words, "--set", "compression=none")
    with h5py.File(out / "train/shard-00000.h5") as shard:
        assert shard["envmap"][0] / shard["gain"][0] == pytest.approx(1, rel=2e-3)
        valid = shard["valid"][0]
    assert not valid[nadir_cap(256, 30)].any()
    assert not valid[20, 50]
    assert (valid[~nadir_cap(256, 33)] == 0).sum() <= 9
