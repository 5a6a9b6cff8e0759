"""The audit's page, in headless Chromium."""

import re
import shutil

import numpy as np
import pytest
from audited import HOSTILE, audit, edit_manifest, generate, panoramas, shard
from browser import Browser, needs_browser
from sphere import to_srgb

DRIVER = """
const settle = () => new Promise((resolve) => setTimeout(resolve, 500));
const pixels = (c) => [...c.getContext("2d").getImageData(0, 0, c.width, c.height).data];
async function set(id, value) {
  const input = document.getElementById(id);
  input[input.type === "checkbox" ? "checked" : "value"] = value;
  input.dispatchEvent(new Event("input"));
  await settle();
}
await settle();
"""


def browse(page, script):
    with Browser(page.parent) as browser:
        browser.open(page)
        # The page's clock stands still while it has work, so waits are enough on any machine.
        browser.call("Emulation.setVirtualTimePolicy", policy="pauseIfNetworkFetchesPending")
        return browser.run(DRIVER + script)


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """Of hostile names, one of them across folders, and with one black view."""
    root = tmp_path_factory.mktemp("page")
    folder = panoramas(root / "in", names=[*HOSTILE, "plain.pfm"])
    (folder / "<").mkdir()
    (folder / "plain.pfm").rename(folder / "<" / "script><script>document.title='taken'.pfm")
    credit = f"collections.own={{path: '{folder}', credit: '<b>bold</b> & co'}}"
    made = generate(root / "<i>corpus", folder, credit, samples=40)
    with shard(made) as file:
        file["front/image"][5] = 0
    return made


@needs_browser
def test_the_page_works_and_names_stay_text(corpus, tmp_path):
    result = audit(corpus, "-o", tmp_path / "page.html")
    with shard(corpus) as file:
        black, chosen = str(file["id"][5]), str(file["id"][9])
        envmap, mask, light = file["envmap"][9], file["mask"][9], file["lights"][9, 0]
    seen = browse(
        tmp_path / "page.html",
        """
        const count = () => all("#gallery .tile").length;
        const map = () => pixels(all("#gallery canvas[title=envmap]")[0]);
        const seen = {
          title: document.title, planted: all("img, i, main b:not(.totals b)").length,
          scripts: all("script").length, sections: all("section").map((s) => s.id),
          first: all(".finding")[0].textContent, thumbnails: all(".finding.serious canvas").length,
          plots: all("#plots h3").map((h) => h.textContent).join(), all: count(),
          cells: all("#datasheet td").map((td) => td.textContent),
        };
        await set("split", "val"); seen.val = count(); await set("split", "");
        await set("label", "black_view"); seen.black = count(); await set("label", "");
        await set("search", "CHOSEN"); seen.plain = map();
        await set("exposure", -3); seen.dark = map(); await set("exposure", 0);
        await set("masks", true); seen.masked = map(); await set("masks", false);
        await set("lights", true); seen.lit = map();
        return seen;
        """.replace("CHOSEN", chosen),
    )
    assert seen["title"] == "<i>corpus: lightmill audit"
    assert (seen["planted"], seen["scripts"]) == (0, 2)
    assert {source["path"] for source in result["datasheet"]["sources"]} <= set(seen["cells"])
    assert "<b>bold</b> & co" in seen["cells"]
    assert seen["sections"] == ["findings", "plots", "gallery", "datasheet"]
    assert black in seen["first"] and seen["thumbnails"] == 3
    for plot in ("Exposure", "Dynamic range", "Colour temp", "Light direction", "Pose", "Mask cov"):
        assert plot in seen["plots"]
    assert (seen["all"], seen["val"], seen["black"]) == (40, 4, 1)
    plain, dark, masked, lit = (
        np.reshape(seen[key], (32, 64, 4))[..., :3] for key in ("plain", "dark", "masked", "lit")
    )
    assert np.abs(plain - 255 * to_srgb(envmap)).max() < 6
    assert np.abs(dark - 255 * to_srgb(envmap / 8)).max() < 6
    assert np.abs(masked - 0.3 * plain)[mask == 0].max() <= 1
    assert np.median(np.abs(masked - plain)[mask > 0]) == 0
    column = int((0.5 + np.arctan2(light[0], -light[2]) / (2 * np.pi)) * 64)
    row = int(np.arccos(light[1]) / np.pi * 32)
    ring = np.roll(lit, 8 - column, 1)[row - 5 : row + 6, 3:14]
    assert (np.abs(ring - [255, 210, 31]).max(-1) < 40).sum() > 8


@needs_browser
def test_a_page_of_panoramas_without_images(corpus, tmp_path):
    page = tmp_path / "page.html"
    audit(corpus.parent / "in", "-o", page, "--no-images")
    assert "data:image" not in page.read_text()
    seen = browse(page, 'return [all("canvas").length, all("h3").map((h) => h.textContent)];')
    assert seen[0] == 0
    assert {"Rejects", "Sources", "Config"} <= set(seen[1])


def test_the_page_needs_nothing_else_and_stays_small(corpus, tmp_path):
    def swell(manifest):
        source = manifest["sources"][0]
        manifest["sources"] += [
            source | {"path": f"{i}{'<' * 900}", "hash": f"{i:032x}", "tags": [f"{i}{'<' * 90}"]}
            for i in range(5000)
        ]

    large = shutil.copytree(corpus, tmp_path / "large")
    edit_manifest(large, swell)
    result = audit(large, "-o", tmp_path / "page.html")
    text = (tmp_path / "page.html").read_text()
    assert len(result["datasheet"]["sources"]) == 5010
    assert len(text) < 5e6
    assert not re.search(r"""(src|href)=["']?(http|//)|@import|url\(""", text)
