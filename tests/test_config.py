"""Configs through the command, with PyYAML as the other reader."""

import json

import pytest
import yaml
from support import ROOT, lightmill, report

BUILT_IN = {path.stem: path for path in sorted((ROOT / "configs").glob("*.yaml"))}


def resolved(config, *overrides, **options):
    """As text, in which the cameras' order counts."""
    sets = [word for override in overrides for word in ("--set", override)]
    return lightmill("config", config, *sets, "--json", **options).stdout


def test_the_list_has_each_config_with_its_first_comment():
    listed = dict(line.split(None, 1) for line in lightmill("config").stdout.splitlines())
    assert "dual-camera" in listed
    assert listed == {n: path.read_text().splitlines()[0][2:] for n, path in BUILT_IN.items()}


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_config_printed_or_resolved_is_the_same_config(name, tmp_path):
    text, expected = lightmill("config", name).stdout, resolved(name)
    assert text == BUILT_IN[name].read_text()
    for form in (text, expected, yaml.safe_dump(json.loads(expected), sort_keys=False)):
        (tmp_path / "copy.yaml").write_text(form)
        assert resolved(tmp_path / "copy.yaml") == expected


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_config_saved_on_windows_is_the_same_config(encoding, tmp_path):
    path = tmp_path / "RIG.YML"
    path.write_text(BUILT_IN["dual-camera"].read_text(), encoding=encoding, newline="\r\n")
    assert resolved(path) == resolved("dual-camera")


def test_anchors_and_merge_keys_mean_what_they_do_to_pyyaml(tmp_path):
    text = (
        "cameras:\n"
        "  wide: &wide {fov: 100, size: [64, 48]}\n"
        "  tele: {fov: 30, <<: *wide}\n"
        "  again: *wide\n"
    )
    (tmp_path / "a.yaml").write_text(text)
    (tmp_path / "b.json").write_text(json.dumps(yaml.safe_load(text)))
    assert resolved(tmp_path / "a.yaml") == resolved(tmp_path / "b.json")


def test_a_base_and_overrides_come_to_the_same(tmp_path):
    path = tmp_path / "dual-camera.yaml"
    path.write_text("base: dual-camera\ncameras: {front: null, tele: {fov: 30}, back: {fov: 90}}")
    overrides = ["cameras.front=null", "cameras.tele={fov: 30}", "cameras.back.fov=90"]
    assert resolved(path) == resolved("dual-camera", *overrides)
    cameras = report("config", path)["cameras"]
    assert [(name, c["fov"]) for name, c in cameras.items()] == [("back", 90), ("tele", 30)]


def test_a_folder_never_hides_a_built_in_config_and_a_file_is_ambiguous(tmp_path):
    (tmp_path / "dual-camera").mkdir()
    assert resolved("dual-camera", cwd=tmp_path) == resolved("dual-camera")
    (tmp_path / "dual-camera").rmdir()
    (tmp_path / "dual-camera").write_text("cameras: {mine: {fov: 50}}")
    assert "./dual-camera" in lightmill("config", "dual-camera", cwd=tmp_path, status=2).stderr
    assert '"mine"' in resolved("./dual-camera", cwd=tmp_path)


def test_an_unknown_name_lists_the_built_in_configs():
    message = lightmill("config", "duel-camera", status=2).stderr
    assert "the nearest is 'dual-camera'" in message
    assert all(name in message for name in BUILT_IN)


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("cameras:\n  back:\n    fvo: 90", 4, "the nearest is 'fov'"),
        ("cameras:\n  back:\n    fov: 200", 4, "cameras.back.fov: 200 is out of range"),
        ("cameras:\n  back: {focal_35mm: 26}", 3, "cameras.back"),
        ("splits:\n\tval: 0.2", 3, "indent with spaces"),
    ],
)
def test_a_mistake_is_placed_at_its_line(text, line, message, tmp_path):
    (tmp_path / "rig.yaml").write_text(f"base: dual-camera\n{text}\n")
    done = lightmill("config", "rig.yaml", cwd=tmp_path, status=2)
    assert done.stderr.startswith(f"lightmill: rig.yaml:{line}: ")
    assert message in done.stderr


def test_the_table_of_keys_has_every_resolved_key():
    def paths(value, above):
        for key, child in value.items():
            path = f"{above}{'NAME' if above == 'cameras.' else key}"
            yield path
            if isinstance(child, dict):
                yield from paths(child, f"{path}.")

    rows = lightmill("config", "--keys", "lighting").stdout.splitlines()[2:]
    keys = {row.split("`")[1] for row in rows}
    resolved = report("config", "dual-camera", "--set", "collections.NAME={weight: 2}")
    assert keys | {"cameras.NAME", "collections.NAME"} == {"base", *paths(resolved, "")}
    assert all(row.replace("\\|", "").count("|") == 5 for row in rows)
