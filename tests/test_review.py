"""`matte review`: the page in headless Chromium, and the table of decisions."""

import csv
import shutil

import cv2
import numpy as np
import pytest
from browser import Browser, needs_browser
from labelled import TWO_VIEWS, blob, copier, ensemble, entries, load, photographs, save
from support import lightmill, report

NAMES = ["anna", '=1+1,"a";b', "<img src=x onerror=alert(1)>", "é #1 100%/what?", "zoe"]
SHOWN = 'return document.getElementById("name").textContent;'
COUNTS = 'return document.getElementById("counts").textContent;'
BOXES = """return all("figure").map((pane) => {
  const [outer, inner] = [pane, pane.firstChild].map((node) => node.getBoundingClientRect());
  return [inner.x, inner.y, inner.width, inner.height, outer.x, outer.y];
});"""


class Reviewer(Browser):
    """The page starts a moment after it loads."""

    def wait(self, method, **params):
        super().wait(method, **params)
        if method == "Page.loadEventFired":
            self.run("await started;")


def label(root, *more):
    """With the true matte beside one that is all background, so that larger subjects rank worse."""
    save(root / "empty.png", np.zeros((60, 80)))
    matters = copier(root) + copier(root, f'cp {root}/empty.png "$2/$file"; continue')
    ensemble(root / "photos", "--masks", root / "masks", *matters, *TWO_VIEWS, *more)


@pytest.fixture(scope="module")
def made(tmp_path_factory):
    root = tmp_path_factory.mktemp("review")
    photographs(root, NAMES)
    label(root, "-o", root / "out")
    return root


@pytest.fixture
def out(made, tmp_path):
    return shutil.copytree(made / "out", tmp_path / "out")


def tally(out, *words):
    result = report("matte", "review", out, *words)
    return result["accepted"], result["rejected"], result["undecided"]


@needs_browser
def test_no_load_of_the_page_misses_what_the_browser_keeps(out, tmp_path):
    assert tally(out) == (0, 0, 5)
    with Reviewer(tmp_path) as browser:
        browser.open(out / "review.html")
        for turn in range(40):
            browser.press(*["ArrowLeft"] * 2, "ar"[turn % 2])
            browser.reload()
            assert browser.run(COUNTS).startswith(f"{1 - turn % 2} accepted, {turn % 2} rejected")


@needs_browser
def test_decisions_survive_a_reload_and_are_saved(out, tmp_path):
    assert tally(out) == (0, 0, 5)
    listed = entries(out)
    order = sorted(listed, key=lambda name: -load(out / listed[name]["map"]).mean())
    assert order != sorted(order)
    with Reviewer(tmp_path) as browser:
        browser.open(out / "review.html")
        for name, key in zip(order, "aRara", strict=True):
            assert browser.run(SHOWN) == name
            widths = (
                'return Promise.all(all("img").map((i) => i.decode().then(() => i.naturalWidth)));'
            )
            assert browser.run(widths) == [80] * 4
            browser.press(key)
        browser.press("u", "u", "ArrowRight", "r", "ArrowLeft")
        browser.press("a", autoRepeat=True)
        browser.press("a", modifiers=2)
        browser.reload()
        assert browser.run(COUNTS) == "2 accepted, 2 rejected, 1 undecided"
        assert browser.run(SHOWN) == order[3]
    with Reviewer(tmp_path) as browser:
        browser.open(out / "review.html")
        browser.press("s")
        browser.wait("Browser.downloadProgress", state="completed")
        saved = tmp_path / "decisions.csv"
        rows = list(csv.DictReader(saved.read_text("utf-8-sig").splitlines()))
        decided = {row["name"].removeprefix("./"): row["decision"] for row in rows}
        assert [decided[name] for name in order] == ["accept", "reject", "accept", "", "reject"]
        assert not any(row["name"][0] in "=+-@" for row in rows)

        # A change after the saving outlives the import, and a change in the table wins.
        browser.press("ArrowLeft", "r")
        assert tally(out, "--decisions", saved) == (2, 2, 1)
        browser.reload()
        assert browser.run(COUNTS) == "1 accepted, 3 rejected, 1 undecided"
        table = out / "decisions.csv"
        table.write_text(table.read_text().replace(",reject,", ",,"))
        assert tally(out) == (2, 0, 3)
        browser.reload()
        assert browser.run(COUNTS) == "1 accepted, 1 rejected, 3 undecided"

        saved.unlink()
        browser.press("ArrowLeft", "c", "s")
        browser.wait("Browser.downloadProgress", state="completed")
        assert tally(out, "--decisions", saved) == (0, 1, 4)


@needs_browser
def test_the_panes_show_the_pictures_and_zoom_together(out, made, tmp_path):
    tally(out)
    with Reviewer(tmp_path) as browser:
        browser.open(out / "review.html")
        entry = entries(out)[browser.run(SHOWN)]
        browser.press("b", "b")
        screen = cv2.imdecode(np.frombuffer(browser.screenshot(), np.uint8), cv2.IMREAD_COLOR)
        whole = np.array(browser.run(BOXES))
        image, matte, composite, spread = (
            cv2.resize(screen[y : y + h, x : x + w] / 255, (80, 60), interpolation=cv2.INTER_AREA)[
                6:
            ]
            for x, y, w, h in whole[:, :4].round().astype(int)
        )
        alpha = load(out / entry["matte"])[6:]
        assert np.abs(image - load(made / "photos" / entry["name"])[6:]).mean() < 0.02
        assert np.abs(matte[..., 0] - alpha).mean() < 0.01
        assert (
            np.abs(spread[..., 0] - np.minimum(4 * load(out / entry["map"]), 1)[6:]).mean() < 0.02
        )
        assert np.abs(composite[..., 1] - (1 - alpha)).mean() < 0.01

        browser.press("+", "+")
        near = np.array(browser.run(BOXES))
        assert near[:, 2:4] == pytest.approx(2.25 * whole[:, 2:4], abs=0.1)
        point = whole[0, :2] + whole[0, 2:4] * 0.4
        x, y = point = point.round()
        browser.call("Input.dispatchMouseEvent", type="mouseWheel", x=x, y=y, deltaX=0, deltaY=-300)
        browser.screenshot()
        nearer = np.array(browser.run(BOXES))
        assert nearer[0, 2] > 1.5 * near[0, 2]
        before, after = ((point - box[0, :2]) / box[0, 2:4] for box in (near, nearer))
        assert after == pytest.approx(before, abs=0.002)
        assert np.ptp(nearer[:, :2] - nearer[:, 4:], axis=0).max() < 0.1
        browser.press("z")
        assert np.array(browser.run(BOXES)) == pytest.approx(whole, abs=0.1)


@pytest.mark.parametrize(
    "text",
    [
        "name,decision\nanna.png,accept\nzoe.png,reject\n",
        "\ufeffReview\r\n\r\nDecision;Notes;File name\r\nAccepted;a, b;ANNA.png\r\n;;\r\nNO;;zoe",
        "Image\tDECISION\r photos/anna.png \t yes\rzoe.png\treject\ranna.png\taccept",
    ],
)
def test_a_table_as_people_save_it(out, text):
    (out / "decisions.csv").write_bytes(text.encode())
    assert tally(out) == (1, 1, 3)


@pytest.mark.parametrize(
    "text, message",
    [
        ("anna.png,accept", "no header"),
        ("name,decision\nanna.png,maybe", "new.csv:2: 'maybe' is no decision"),
        ("name,decision\nanne.png,accept", "no photograph 'anne.png'"),
        ("name,decision\nanna.png,accept\nanna,reject", "line 2 says the opposite"),
        ("name,decision,matte_hash\nanna.png,accept,1.2E+31", "no matte_hash"),
    ],
)
def test_a_bad_table_changes_nothing(out, tmp_path, text, message):
    (out / "decisions.csv").write_text(before := "name,decision\nzoe.png,accept\n")
    (tmp_path / "new.csv").write_text(text)
    done = lightmill("matte", "review", out, "--decisions", tmp_path / "new.csv", status=1)
    assert message in done.stderr and (out / "decisions.csv").read_text() == before


def test_tables_add_up_and_a_decision_ends_with_its_matte(tmp_path):
    photographs(tmp_path, ["anna", "zoe"])
    label(tmp_path, "-o", out := tmp_path / "out")
    for name, accepted in (("anna", 1), ("zoe", 2)):
        (tmp_path / "new.csv").write_text(f"name,decision\n{name},accept")
        assert tally(out, "--decisions", tmp_path / "new.csv")[0] == accepted
    save(tmp_path / "masks/zoe.png", blob(7))
    label(tmp_path, "-o", out, "--resume")
    result = report("matte", "review", out)
    assert (result["accepted"], result["undecided"], result["outdated"]) == (1, 1, 1)


def test_a_changed_matte_is_left_out(out):
    save(out / "mattes/zoe.png", blob(7))
    assert "zoe.png has changed" in lightmill("matte", "review", out).stderr
    assert len(list((out / "review").iterdir())) == 8
