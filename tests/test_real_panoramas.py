"""The accuracy that the manual quotes, on real panoramas. Run with -s to see the figures."""

import numpy as np
import pytest
import reference
from sphere import flux, psnr, to_srgb
from support import DATA, lightmill, needs_data, read_pfm

pytestmark = needs_data


@pytest.fixture(scope="module")
def panoramas(tmp_path_factory):
    copy, found = tmp_path_factory.mktemp("panoramas") / "copy.pfm", {}
    for path in sorted((DATA / "panoramas").iterdir()):
        lightmill("convert", path, "-o", copy)
        found[path.name] = np.maximum(read_pfm(copy), 0)
    return found


def corpus(folder, *words):
    lightmill("gen", "dual-camera", "--panoramas", DATA / "panoramas", "--out", folder, *words)
    return reference.samples(folder)


def test_views_and_masks(tmp_path, panoramas):
    scores = []
    for sample in corpus(tmp_path / "corpus", "--samples-per-source", 2):
        assert (sample["mask"] == reference.mask(sample, ["front", "back"])).all()
        for camera in ("front", "back"):
            expected = reference.camera_view(panoramas[sample["path"]], sample, camera)
            scores.append(psnr(to_srgb(expected), sample[f"{camera}/image"] / 255))
    print(f"views: mean {np.mean(scores):.1f} dB, least {min(scores):.1f} dB")
    assert np.mean(scores) >= 40
    assert min(scores) >= 32


@pytest.mark.parametrize("frame", ["gravity", "device"])
def test_flux(tmp_path, panoramas, frame):
    totals, errors = {name: flux(panorama) for name, panorama in panoramas.items()}, []
    for sample in corpus(tmp_path / "corpus", "--samples-per-source", 8, "--set", f"frame={frame}"):
        lights = 4 * np.pi * sample["ambient"] + sample["lights"][:, 3:6].sum(0)
        kept = np.array([flux(sample["envmap"]), sample["sh"][0] / 0.282095, lights])
        errors.append(abs(kept / sample["gain"] / totals[sample["path"]] - 1).max(1))
    print(f"{frame}: worst flux error of map, harmonics, lights: {np.max(errors, 0)}")
    assert np.max(errors) < 1e-3
