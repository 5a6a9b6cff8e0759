"""How well faces are fitted and relit. Run it for the figures of docs/face-fit.md."""

import itertools
import tempfile
import time
from pathlib import Path

import faces
import numpy as np
from support import DATA, lightmill, read_pfm, report

METHODS = "classic", "landmarks", "harmonic", "pixels"
SIDE = 256


def portraits(folder, model, skies, count, seed):
    """Fresh draws, each as a JPEG at its own turn and under its own sky."""
    lightmill("face", "sample", model, "--count", count, "--seed", seed, "--no-stage", "-o", folder)
    random = np.random.default_rng(seed)
    for subject, sky in zip(sorted(folder.glob("*.face.json")), itertools.cycle(skies)):
        turn = f"{random.uniform(-30, 30):.0f},{random.uniform(-10, 10):.0f}"
        words = "--size", f"{SIDE}x{SIDE}", "--camera", turn, "--yaw", random.integers(360)
        marks = faces.photograph(subject, sky, subject.with_suffix(".pfm"), *words, "--samples", 32)
        faces.develop(subject.with_suffix(".pfm"), faces.read_pts(marks))
        yield subject


def fit_errors(subject, model, methods=METHODS, noise=0.0):
    """Millimetres and seconds by method. `noise` moves the landmarks, in pixels."""
    basis, marks, out = faces.read_model(model), *map(subject.with_suffix, (".csv", ".fit"))
    points = faces.read_pts(subject.with_suffix(".pts"))
    random = np.random.default_rng(int(points.sum()))
    np.savetxt(marks, points + random.normal(0, noise, points.shape), delimiter=",")
    truth = faces.shape_of(basis, subject)
    found = {"mean": (faces.aligned_error(basis, faces.shape(basis), truth), 0)}
    for method in methods:
        start, words = time.monotonic(), ("--model", model, "--landmarks", marks, "-o", out)
        lightmill("face", "fit", subject.with_suffix(".jpg"), *words, "--method", method)
        seconds = time.monotonic() - start
        found[method] = faces.aligned_error(basis, faces.shape_of(basis, out), truth), seconds
    return found


def scan_under(folder, sky, yaw):
    path = folder / f"{sky.stem}-{yaw}.pfm"
    if not path.exists():
        words = "--panorama", sky, "--yaw", yaw, "--background", "--size", f"{SIDE}x{SIDE}"
        lightmill("stage", faces.SCAN, *words, "-o", path)
    return path


def relit_decibels(folder, model, old, new):
    """The scan, photographed under `old` and relit with `new`, each a panorama and a yaw.

    Against the scan traced under `new`, on the face: the photograph left alone and the relit one,
    as they are, and then each brought to the truth's mean brightness.
    """
    photo, truth = (scan_under(folder, *sky) for sky in (old, new))
    fit, out = photo.with_suffix(".json"), folder / "relit.pfm"
    marks = faces.mark_scan(folder / "marks.json")
    found = report("face", "fit", photo, "--model", model, "--landmarks", marks, "-o", fit)
    lightmill("face", "relight", fit, "--panorama", new[0], "--yaw", new[1], "-o", out)
    face, truth = faces.outlined(np.array(found["landmarks"]), SIDE), read_pfm(truth)
    pictures = read_pfm(photo), read_pfm(out)
    metered = [each * truth[face].mean() / each[face].mean() for each in pictures]
    return [faces.psnr(each, truth, face) for each in (*pictures, *metered)]


def main(folder):
    skies, model = sorted((DATA / "panoramas").iterdir()), folder / "ict.h5"
    lightmill("face", "build", faces.ICT, "-o", model)
    subjects = list(portraits(folder / "people", model, skies, len(skies), 2027))
    for noise in 0, 1:
        rows = [fit_errors(subject, model, noise=noise) for subject in subjects]
        print(f"landmarks off by {noise} pixels")
        for method in rows[0]:
            errors, seconds = np.transpose([row[method] for row in rows])
            shares = errors / [row["mean"][0] for row in rows]
            print(f"  {method:10} {errors.mean():.2f} mm, {shares.mean():.2f} of the mean face's, "
                  f"at worst {shares.max():.2f}; at most {seconds.max():.1f} s")  # fmt: skip
    turned = [(sky, 137 * i % 360) for i, sky in enumerate(skies)]
    pairs = zip(turned, turned[11:] + turned[:11], strict=True)
    rows = np.array([relit_decibels(folder, model, *pair) for pair in pairs])
    for name, (alone, relit) in ("as they are", rows.T[:2]), ("metered", rows.T[2:]):
        gains = relit - alone
        print(f"{name}: {alone.mean():.1f} dB alone, {relit.mean():.1f} relit; least gain "
              f"{gains.min():.1f}, and {(gains > 3).sum()} of {len(gains)} over 3")  # fmt: skip


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as work:
        main(Path(work))
