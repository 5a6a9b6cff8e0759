"""Users' groups, pins, strata, collections and blocks, through `split` and `gen`."""

import json
import shutil
from collections import Counter, defaultdict

import numpy as np
import pytest
from support import DATA, lightmill, needs_data, report, write_pfm
from test_subjects import gen as portraits
from test_subjects import write_capture, write_cast

NAMES = [f"room {i:02}x.pfm" for i in range(20)]
BUILDINGS = {name: f"Hall {i // 2}, east" for i, name in enumerate(NAMES)}
SMALL = ["--set=fields=[id]", "--samples-per-source", 2]


def noise(seed):
    return np.random.default_rng(seed).uniform(0.1, 1, (32, 64, 3))


def write(folder, names, first=0):
    for seed, name in enumerate(names, first):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        write_pfm(folder / name, noise(seed))
    return folder


@pytest.fixture(scope="module")
def rooms(tmp_path_factory):
    return write(tmp_path_factory.mktemp("rooms"), NAMES)


@pytest.fixture
def text(tmp_path):
    def save(content, name="table.csv"):
        lines = content if isinstance(content, str | bytes) else "\n".join(content) + "\n"
        (tmp_path / name).write_bytes(lines.encode() if isinstance(lines, str) else lines)
        return tmp_path / name

    return save


def keys(**rules):
    return [f"--set=splits.{key.replace('__', '.')}={value}" for key, value in rules.items()]


def split(*folders, **rules):
    return {s["path"]: s for s in report("split", *folders, *keys(**rules))["sources"]}


def refusal(*folders, status=1, **rules):
    return lightmill("split", *folders, *keys(**rules), status=status).stderr


def held(sources, name):
    return sorted(path for path, source in sources.items() if source["split"] == name)


def scenes(sources):
    found = defaultdict(list)
    for path, source in sources.items():
        found[source["scene"]].append(path)
    assert all(len({sources[path]["split"] for path in paths}) == 1 for paths in found.values())
    return sorted(found.values())


def corpus(out, *words, **options):
    lightmill("gen", "dual-camera", "--out", out, *SMALL, *words, **options)
    return json.loads((out / "corpus.json").read_text())


def rows(form, header=None):
    lines = [form.format(n=n, stem=n[:-4], b=b, i=i) for i, (n, b) in enumerate(BUILDINGS.items())]
    return "\n".join(([header] if header else []) + lines) + "\n"


CLEAN = rows('{n},"{b}"', "file,building")
TABLES = {
    "clean": CLEAN,
    "excel": "\ufeffsep=;\r\n" + rows("{n};{b};;", "File;Building;;").replace("\n", "\r\n;;\r\n"),
    "tabs": rows("{b}\t {n} ", "BUILDING\tFile name"),
    "bars": rows("| {n} | {b} |", "| file | building |\n|---|---|"),
    "spaces": rows('"{n}"  "{b}"', "file  building"),
    "old mac": CLEAN.replace("\n", "\r"),
    "titles": 'Scenes, by building\n"Exported 3,5; ""final""",\nbuilding\n\n' + CLEAN,
    "comments": "# file,building\n" + rows('{n},"{b}"') + f'# {NAMES[0]},"Hall 9, east"\n',
    "no header": rows('{n},"{b}"'),
    "german": rows("{n};{b}", "Datei;Gebäude"),
    "indexed": rows('{i},{n},"{b}","two\nlines"', ",path,building,notes"),
    "windows paths": rows('C:\\data\\{n},"{b}"', "file,building"),
    "blanks": CLEAN.replace("Hall 3", "Hall\xa0 3", 1).replace("file,", "file\xa0,"),
    "stems": rows('{stem},"{b}"', "name,building").upper(),
    "other format": rows('/far/away/{stem}_4k.exr,"{b}"', "file,building"),
}


@pytest.mark.parametrize("form", TABLES)
def test_a_table_as_people_save_it(rooms, text, form):
    sources = split(rooms, table=text(TABLES[form]))
    assert scenes(sources) == [NAMES[i : i + 2] for i in range(0, 20, 2)]
    assert held(sources, "test") == held(split(rooms, table=text(CLEAN)), "test")
    assert Counter(s["split"] for s in sources.values()) == {"train": 16, "val": 2, "test": 2}


@pytest.mark.parametrize(
    "content, message",
    [
        ("file,group\nother.exr,a\n", "names none of the inputs"),
        (CLEAN.encode("utf-16-le"), "plain text in UTF-8"),
        (f"file,group\n{NAMES[0]},Café\n".encode("cp1252"), "table.csv:2: not text in UTF-8"),
        (f'file,group\n{NAMES[0]},"a\n{NAMES[1]},b\n', "table.csv:2: a quote is not closed"),
        (f"file,group\n{NAMES[0]},a,b\n", "table.csv:2: more cells than the header"),
        (f"file,split\n{NAMES[0]},tset\n", "table.csv:2: 'tset' is no split"),
        (f"file,house,floor\n{NAMES[0]},a,b\n", "not clear which column"),
        (NAMES, "not clear which column"),
    ],
)
def test_a_faulty_table_is_named(rooms, text, content, message):
    assert message in refusal(rooms, table=text(content))


def test_groups_chain_and_what_is_missed_is_told(rooms, text):
    a, b, c, d, e = NAMES[:5]
    table = text(["file,Building,Person,lens", f"{a},É1,,x", f"{b},é1,Ann,x", f"{c},2,ANN,x",
                  f"{d},n/a,é1,y", f"{e},N/A,,y", "gone.exr,1,,"])  # fmt: skip
    assert scenes(split(rooms, table=table))[:3] == [[a, b, c], [d], [e]]
    notes = lightmill("split", rooms, *keys(table=table)).stderr
    assert "gone.exr: line 7" in notes and "no use of 'lens'" in notes and "16 of 20" in notes
    assert scenes(split(rooms, table=table, group_by="lens"))[:2] == [[a, b, c], [d, e]]
    assert "choose from 'file'" in refusal(rooms, table=table, group_by="site", status=2)


def test_names_tell_namesakes_apart(tmp_path, text):
    folder = write(tmp_path / "in", ["a/x.pfm", "b/x.pfm", "b/y.pfm", "c/z.pfm", "c/d/w.pfm"])
    for names, pinned in [
        (["a/x.pfm", "c/y.pfm"], ["a/x.pfm"]),
        (["/mnt/b/X.exr"], ["b/x.pfm"]),
        (["x"], ["a/x.pfm", "b/x.pfm"]),
        (["c/", "y*"], ["b/y.pfm", "c/d/w.pfm", "c/z.pfm"]),
    ]:
        assert held(split(folder, test_list=text(names)), "test") == pinned
    listed = report("split", folder / "a", folder / "b", *keys(test_list=text(["b/x", "q/x"])))
    hashes = [s["hash"] for s in listed["sources"] if s["split"] == "test"]
    assert hashes == [split(folder)["b/x.pfm"]["hash"]]


def test_patterns(tmp_path):
    names = [f"{who}/take{i}.pfm" for who in ("ann", "bob") for i in (1, 2)]
    folder = write(tmp_path, names)
    assert scenes(split(folder, patterns="'^([^/]+)/'")) == [names[:2], names[2:]]
    assert scenes(split(folder, patterns=r"'TAKE\d+'")) == [names[::2], names[1::2]]
    assert scenes(split(folder, patterns=r"['^\w+', '([\d]+)']")) == [names]
    for bad, message in [("zed", "fits no"), ("(a", "regular"), ("(.+?)/", "lazy"),
                         ("(a{60}){60}{60}", "too large"), (r"(a)\1", "escapes")]:  # fmt: skip
        assert message in refusal(folder, patterns=f"'{bad}'", status=2)


@pytest.mark.parametrize(
    "form", ["{}", '"{}",3', "./{}\r", "crops/{}\t0.5", "7;{};test", "{}\n\n# room 19x.pfm"]
)
def test_a_pinned_split_is_its_list(rooms, text, form):
    listed = text(["Test set of the paper", *map(form.format, NAMES[3:8])])
    sources = split(rooms, test_list=listed)
    assert held(sources, "test") == NAMES[3:8] and len(held(sources, "val")) == 2


def test_what_becomes_of_the_unlisted(rooms, text):
    lists = {"test_list": text(NAMES[:1], "test"), "train_list": text(NAMES[1:12], "train")}
    filled = split(rooms, **lists, unlisted="fill")
    assert len(held(filled, "test")) == 2 and set(NAMES[1:12]) < set(held(filled, "train"))
    assert list(split(rooms, **lists, unlisted="set_aside")) == NAMES[:12]
    table = text(["image,set", *(f"{n},Training" for n in NAMES[2:]), f"{NAMES[0]},validation"])
    assert held(split(rooms, table=table), "val") == NAMES[:1]
    assert "give the file as splits.table" in refusal(rooms, test_list=table)


def test_a_pin_never_parts_a_scene(rooms, text):
    rules = {"table": text(CLEAN), "test_list": text(NAMES[:1], "test")}
    assert held(split(rooms, **rules), "test") == NAMES[:2]
    rules["train_list"] = text(NAMES[1:], "train")
    message = refusal(rooms, **rules)
    assert NAMES[0] in message and NAMES[1] in message and "splits.conflicts" in message
    done = report("split", rooms, *keys(**rules, conflicts="set_aside"))
    assert [s["path"] for s in done["skipped"]] == [NAMES[1]]
    assert [s["split"] for s in done["sources"]] == ["test"] + ["train"] * 18


@needs_data
def test_lists_that_part_a_real_pair_are_refused(text):
    lists = {"test_list": text(["venice_sunset"], "a"), "train_list": text(["blender_*"], "b")}
    assert "blender_sunset.exr: it is pinned to train" in refusal(DATA / "panoramas", **lists)


def test_a_comparison_follows_groups_and_no_pin_hides_a_file(rooms, text, tmp_path):
    annex, other = write(tmp_path / "a", ["annex.pfm"], 50), write(tmp_path / "b", ["b.pfm"], 51)
    rules = keys(table=text(CLEAN + 'annex,"Hall 4, east"\n'), test_list=text(NAMES[:1], "test"),
                 unlisted="set_aside")  # fmt: skip
    assert NAMES[8] in lightmill("split", "--check", rooms, annex, *rules, status=1).stdout
    assert "names none" in lightmill("split", "--check", rooms, other, *rules).stderr


def test_what_is_said_of_an_identical_copy_holds(tmp_path, text):
    folder = write(tmp_path / "in", NAMES[:8])
    shutil.copy(folder / NAMES[0], folder / "zcopy.pfm")
    rules = {"test_list": text(["zcopy.pfm"], "test")}
    assert held(split(folder, **rules), "test") == NAMES[:1]
    assert "both train and test" in refusal(folder, **rules, train_list=text(NAMES[:1], "train"))


@pytest.mark.parametrize("seed", range(3))
def test_strata_get_their_due(rooms, text, seed):
    lines = [f'{n},"{"Night" if i < 5 else "day"}; dry",w{i % 2}' for i, n in enumerate(NAMES)]
    rules = {"table": text(["file,tags,weather", *lines]), "seed": seed, "val": 0.2, "test": 0.2}
    sources = split(rooms, **rules, stratify="[tags, weather]")
    for name in ("val", "test"):
        tags = Counter(tag for path in held(sources, name) for tag in sources[path]["tags"])
        assert tags == {"night": 1, "day": 3, "dry": 4, "weather=w0": 2, "weather=w1": 2}
    assert "nothing gives 'tags'" in refusal(rooms, stratify="tags", status=2)


def test_measured_lighting_is_balanced(tmp_path):
    for i, name in enumerate(NAMES):
        sky = noise(i) * 2.0 ** (i - 10) * ([3, 2, 1] if i % 2 else [1, 1, 1])
        if i < 5:
            sky[5, 3 * i] *= 1e5  # at 59 degrees, and fifty times the rest
        write_pfm(tmp_path / name, sky)
    for seed in range(3):
        sources = split(tmp_path, stratify="lighting", val=0.2, test=0.2, seed=seed)
        for name in ("val", "test"):
            tags = Counter(tag for path in held(sources, name) for tag in sources[path]["tags"])
            assert (tags["contrast=hard"], tags["contrast=even"]) == (1, 3)
    assert {"contrast=hard", "elevation=high"} < set(sources[NAMES[0]]["tags"])
    assert "colour=neutral" in sources[NAMES[6]]["tags"]
    assert "colour=amber" in sources[NAMES[7]]["tags"]


def test_collections_reach_the_manifest_and_folders_do_not(tmp_path, text):
    made = []
    for place in ("here", "there"):
        ours, theirs = (
            write(tmp_path / place, NAMES[:5]),
            write(tmp_path / f"{place}2", NAMES[5:9], 5),
        )
        (ours / "link.pfm").symlink_to(write(tmp_path / "store", ["far.pfm"], 50) / "far.pfm")
        text([f"{place}2/{name}" for name in NAMES[5:9]], f"{place}.txt")
        config = text(["base: dual-camera", "collections:",
                       f"  ours: {{path: {place}, licence: CC0, credit: Zoë}}",
                       f"  theirs: {{path: {place}.txt, weight: 3}}"], "config.yaml")  # fmt: skip
        out = tmp_path / f"{place}.out"
        lightmill("gen", config, "--panoramas", ours, "--panoramas", theirs, "--out", out, *SMALL)
        made.append(json.loads((out / "corpus.json").read_text()))
    assert made[0] == made[1]
    recorded = made[0]["config"]["collections"]["ours"]
    assert (recorded["licence"], recorded["credit"]) == ("CC0", "Zoë")
    shares = Counter((s["collection"], s["samples"]) for s in made[0]["sources"])
    assert shares == {("ours", 2): 6, ("theirs", 6): 4}


def test_a_plan_holds_what_a_table_says_not_how_it_was_saved(rooms, text, tmp_path):
    def words(content, name):
        return ["--panoramas", rooms, *keys(table=text(content, name))]

    first = corpus(tmp_path / "a", *words(CLEAN, "clean.csv"))
    assert first == corpus(tmp_path / "b", *words(TABLES["excel"], "saved.csv"))
    again = ["gen", "dual-camera", "--out", tmp_path / "a", *SMALL, "--task", "0/1"]
    lightmill(*again, *words(TABLES["tabs"], "clean.csv"))
    edited = lightmill(*again, *words(CLEAN.replace("Hall 1", "Hall 0"), "clean.csv"), status=2)
    assert f"'groups' of {NAMES[2]} was" in edited.stderr


def test_an_extension_moves_nothing_and_sets_a_bridge_aside(tmp_path, text):
    folder, out = write(tmp_path / "in", NAMES), tmp_path / "out"
    old = corpus(out, "--panoramas", folder, *keys(table=text(CLEAN)))["sources"]
    test, train = (next(s for s in old if s["split"] == name) for name in ("test", "train"))
    fresh = [f"a{i}x.pfm" for i in range(10)]
    write(folder, ["bridge.pfm", "annex.pfm", *fresh], 100)
    val = next(s for s in old if s["split"] == "val")
    pairs = [("bridge", test), ("bridge", train), ("annex", val)]
    table = text(["file;building", *(f"{new};{BUILDINGS[s['path']]}" for new, s in pairs)])
    words = ["--panoramas", folder, "--extend", *keys(table=table)]
    pin = keys(test_list=text([train["path"]], "test"))
    moved = lightmill("gen", "dual-camera", "--out", out, *SMALL, *words, *pin, status=1)
    assert f"{train['path']}: it is pinned to test, but the corpus has it in train" in moved.stderr
    grown = corpus(out, *words)
    assert grown["sources"][:20] == old
    new = {s["path"]: s for s in grown["sources"][20:]}
    assert (new["annex.pfm"]["scene"], new["annex.pfm"]["split"]) == (val["scene"], "val")
    assert Counter(new[name]["split"] for name in fresh) == {"train": 8, "val": 1, "test": 1}
    assert sorted(new[name]["scene"] for name in fresh) == list(range(10, 20))
    [skipped] = grown["skipped"]
    assert skipped["path"] == "bridge.pfm" and test["path"] in skipped["reason"]


def write_frames(folder, numbers, name="f{}.pfm"):
    folder.mkdir(exist_ok=True)
    for i in numbers:
        write_pfm(folder / name.format(i), noise(0) * (1 + i / 100))
    return folder


def frames(sources, name):
    return sorted(int(s["path"][1:-4]) for s in sources if s["split"] == name)


def test_blocks_of_a_time_lapse(tmp_path):
    folder, out = write_frames(tmp_path / "in", range(40)), tmp_path / "out"
    words = ["--panoramas", folder, *keys(blocks="{frames: 'f*', gap: 3}")]
    made = corpus(out, *words)
    blocks = [frames(made["sources"], name) for name in ("train", "val", "test")]
    assert blocks == [list(range(26)), [29, 30, 31, 32], [36, 37, 38, 39]]
    assert len(made["skipped"]) == 6
    write_frames(folder, [40, 41])
    grown = corpus(out, *words, "--extend")
    assert grown["sources"][:34] == made["sources"] and len(grown["skipped"]) == 6
    assert frames(grown["sources"][34:], "test") == [40, 41]


def test_blocks_let_no_other_file_of_their_scene_leak(tmp_path):
    folder = write_frames(tmp_path, range(30))
    write_frames(folder, [77], "still.pfm")
    rules = {"patterns": "pfm", "blocks": "{frames: 'f*', gap: 1}"}
    assert "still.pfm" not in split(folder, **rules)
    write_frames(folder, range(50, 60), "fcopy{}.pfm")
    assert "two sequences of one scene" in refusal(folder, **rules)
    assert "fits no panorama" in refusal(folder, blocks__frames="g*", status=2)


def test_subjects_have_rules_too(rooms, text, tmp_path):
    cast, out = write_cast(tmp_path / "cast", 8), tmp_path / "out"
    write_capture(cast / "named", 20, person="Ann")
    table = text(["subject,person,tags", "s000,ann,curly", "s001,Bo,", "s002,bo,"])
    rules = keys(subjects__table=table, subjects__test_list=text(["named"], "test"))
    lightmill(*portraits(rooms, cast, out, *rules))
    old = json.loads((out / "corpus.json").read_text())["subjects"]
    subjects = {s["path"]: s for s in old}
    assert held(subjects, "test") == ["named", "s000"] and subjects["s000"]["tags"] == ["curly"]
    assert subjects["s001"]["person"] == subjects["s002"]["person"]

    write_capture(cast / "again", 21, person="ANN")
    write_capture(cast / "bo", 22, person="Cy")
    write_capture(cast / "both", 23)
    table = text(["subject,group", f"{held(subjects, 'val')[0]},x", "both,x", "both,y",
                  f"{held(subjects, 'train')[0]},y"])  # fmt: skip
    more = ["--extend", "--samples-per-source", 8, *keys(subjects__table=table)]
    lightmill(
        *[w for w in portraits(rooms, cast, out) if w not in ("--samples-per-source", 7)], *more
    )
    grown = json.loads((out / "corpus.json").read_text())
    assert grown["subjects"][:9] == old
    assert (grown["subjects"][9]["path"], grown["subjects"][9]["split"]) == ("again", "test")
    assert [s["path"] for s in grown["skipped"]] == ["both"]


def test_pinned_panoramas_are_not_given_to_train_for_lack_of_people(rooms, text, tmp_path):
    cast = write_cast(tmp_path / "cast", 2)
    words = portraits(rooms, cast, tmp_path / "out", *keys(test_list=text(NAMES[:2])))
    assert "test has panoramas but no subject" in lightmill(*words, status=1).stderr
