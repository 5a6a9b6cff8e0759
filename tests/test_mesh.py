"""`mesh`, against scenes known in closed form, and against Open3D's filter and readers."""

import dataclasses
import json

import cv2
import numpy as np
import open3d as o3d
import pytest
from PIL import Image
from scipy.spatial import KDTree
from support import DATA, lightmill, needs_data, read_pfm, report, write_pfm

from lightmill import DataError, UsageError, filter_outliers, mesh, read_image

Y, X = np.mgrid[:90, :120]
K = FX, FY, CX, CY = 110.0, 112.5, 61.25, 43.5
TYPED = ("--intrinsics", ",".join(map(str, K)))
RAYS = np.dstack([(X + 0.5 - CX) / FX, -(Y + 0.5 - CY) / FY, -np.ones(X.shape)])
NORMAL = np.array([0.2, 0.5, 1]) / np.linalg.norm([0.2, 0.5, 1])
WALL = -3 / (RAYS @ NORMAL)
BOX = (abs(X - 55) < 20) & (abs(Y - 40) < 15)
ROOM = np.where(BOX, 1.5, WALL)
PHOTO = np.where(BOX[..., None], [0.8, 0.1, 0.05], [0.1, 0.3, 0.6])


@pytest.fixture
def depth(tmp_path):
    return write_pfm(tmp_path / "depth.pfm", ROOM)


def run(depth, *words):
    """The cleaned depth, and the report."""
    saved = depth.with_name("saved.pfm")
    found = report("mesh", depth, *words, "-o", depth.with_name("out.ply"), "--save-depth", saved)
    return read_pfm(saved), found


def kept_by_open3d(points, neighbours=50, deviations=2.0):
    cloud = o3d.geometry.PointCloud(o3d.utility.Vector3dVector(np.float64(points)))
    kept = np.zeros(len(points), bool)
    kept[cloud.remove_statistical_outlier(neighbours, deviations)[1]] = True
    return kept


def test_points_lie_on_their_rays_and_no_triangle_bridges_an_edge():
    made = mesh(ROOM, K, neighbours=0)
    np.testing.assert_allclose(made.points, (RAYS * ROOM[..., None]).reshape(-1, 3), rtol=1e-6)
    on_box = BOX.ravel()[made.triangles]
    assert (on_box.all(1) == on_box.any(1)).all()
    assert on_box.all(1).sum() == 2 * 38 * 28
    # The ring of squares around the box is empty, but for half of each corner.
    assert len(made.triangles) == 2 * (119 * 89 - (40 * 30 - 38 * 28)) + 4
    a, b, c = made.points[made.triangles.T]
    assert ((np.cross(b - a, c - a) * a).sum(1) < 0).all()
    np.testing.assert_allclose(made.normals[~BOX.ravel()] @ NORMAL, 1, atol=1e-5)
    np.testing.assert_allclose(made.uvs[0], [0.5 / 120, 1 - 0.5 / 90], rtol=1e-6)
    assert len(mesh(ROOM, K, neighbours=0, edge=5).triangles) == 2 * 119 * 89


def test_a_grazing_floor_stays_whole_and_a_soft_edge_is_cut():
    floor = 1 / -RAYS[49:, :, 1]
    assert (floor[0] / floor[1]).min() > 1.1
    assert len(mesh(floor, (FX, FY, CX, CY - 49), neighbours=0).triangles) == 2 * 119 * 40
    nearness = cv2.GaussianBlur(np.where(BOX, 1 / 1.5, 1 / 4), (0, 0), 1.5)
    made = mesh(1 / nearness, (500, 500, 60, 45), neighbours=0)
    z = -made.points[made.triangles, 2]
    assert not ((z.min(1) < 2.2) & (z.max(1) > 2.2)).any()


def test_open3d_opens_every_format_with_every_bit(tmp_path, depth):
    codes = np.random.default_rng(0).integers(256, size=(*X.shape, 3), dtype=np.uint8)
    Image.fromarray(codes).save(photo := tmp_path / "photo.png")
    ply, obj, pcd = (str(tmp_path / name) for name in ("a.ply", "a.OBJ", "a.pcd"))
    found = report("mesh", depth, *TYPED, "--image", photo, "-o", ply, "-o", obj, "-o", pcd)
    made = mesh(ROOM, K, image=read_image(photo))
    assert found["outliers"] == X.size - len(made.points) > 0
    assert (found["points"], found["triangles"]) == (len(made.points), len(made.triangles))
    for path in ply, pcd:
        cloud = o3d.io.read_point_cloud(path)
        assert np.array_equal(cloud.points, made.points)
        assert np.array_equal(cloud.normals, made.normals)
        assert np.array_equal(np.rint(np.asarray(cloud.colors) * 255), codes[made.depth > 0])
    for path in ply, obj:
        read = o3d.io.read_triangle_mesh(path)
        corners = np.asarray(read.triangles)
        np.testing.assert_allclose(
            np.asarray(read.vertices)[corners], made.points[made.triangles], rtol=1e-6
        )
        colours = np.rint(np.asarray(read.vertex_colors) * 255)
        assert np.array_equal(colours[corners], codes[made.depth > 0][made.triangles])
    made.write(tmp_path / "b.ply")
    assert (tmp_path / "b.ply").read_bytes() == (tmp_path / "a.ply").read_bytes()
    lightmill("mesh", depth, *TYPED, "--points", "-o", ply)
    assert b"element face" not in (tmp_path / "a.ply").read_bytes()
    assert np.array_equal(o3d.io.read_point_cloud(ply).points, made.points)


def test_an_obj_gives_back_floats_of_every_size(tmp_path):
    random = np.random.default_rng(1)
    made = mesh(ROOM, K, neighbours=0)
    points = np.float32(
        random.normal(size=(X.size, 3)) * 10 ** random.uniform(-42, 37, (X.size, 3))
    )
    points[:3] = [[0, 1, -10], [0.5, 1e9, 1e-5], [999999940, 100, 0.1]]
    dataclasses.replace(made, points=points).write(path := tmp_path / "a.obj")
    rows = [line.split()[1:] for line in path.read_text().splitlines() if line.startswith("v ")]
    assert np.array_equal(np.array(rows, np.float32), points)
    with pytest.raises(UsageError, match="names point"):
        dataclasses.replace(made, triangles=made.triangles + 1).write(path)


@needs_data
@pytest.mark.parametrize("scene", ["tum_office", "tum_desk"])
def test_the_filter_keeps_what_open3d_keeps_of_a_real_scene(scene, tmp_path):
    folder = DATA / "rgbd" / scene
    words = folder / "depth.png", "--intrinsics", folder / "intrinsics.txt", "--pixel-centres=whole"
    lightmill("mesh", *words, "-o", tmp_path / "a.pcd")
    camera = o3d.camera.PinholeCameraIntrinsic(640, 480, *np.loadtxt(words[2])[2:6])
    theirs = o3d.geometry.PointCloud.create_from_depth_image(
        o3d.io.read_image(str(words[0])), camera, depth_scale=5000
    ).remove_statistical_outlier(50, 2.0)[0]
    ours = o3d.io.read_point_cloud(str(tmp_path / "a.pcd"))
    np.testing.assert_allclose(np.asarray(ours.points) * [1, -1, -1], theirs.points, atol=2e-6)


@pytest.mark.parametrize(("count", "neighbours"), [(6000, 50), (3000, 2), (1500, 700), (20, 50)])
def test_the_filter_agrees_with_open3d_on_any_cloud(count, neighbours):
    random = np.random.default_rng(count)
    points = np.float32(random.standard_t(3, (count, 3)) * [1, 1, 0.05])
    points[: count // 4] = np.round(points[: count // 4] * 4) / 4
    points[-count // 10 :] = points[0]
    kept = filter_outliers(points, neighbours, 1.0)
    assert np.array_equal(kept, kept_by_open3d(points, neighbours, 1.0))
    assert 0 < kept.sum() < count


def test_the_filter_follows_its_definition_and_drops_what_is_no_point():
    points = np.float32(np.random.default_rng(2).normal(size=(2000, 3)))
    means = KDTree(points).query(points, 50)[0].mean(1)
    kept = filter_outliers(np.vstack([points, [np.nan, 0, 0], [0, np.inf, 0]]))
    assert list(kept) == [*(means <= means.mean() + 2 * means.std(ddof=1)), False, False]
    assert filter_outliers(np.empty((0, 3))).shape == (0,)


def test_bytes_do_not_depend_on_threads(depth, tmp_path):
    for threads in 1, 3:
        out = tmp_path / f"{threads}.ply"
        lightmill("mesh", depth, *TYPED, "--fill-holes", "--threads", threads, "-o", out)
    assert (tmp_path / "1.ply").read_bytes() == (tmp_path / "3.ply").read_bytes()


def stretched(values):
    return np.rint((values - values.min()) / np.ptp(values) * 65535).astype("u2")


ENDS = f"--near {ROOM.min()} --far {ROOM.max()}"


@pytest.mark.parametrize(
    ("name", "values", "words"),
    [
        ("a.png", np.rint(ROOM * 5000).astype("u2"), "--depth-scale 5000"),
        ("a.tif", np.rint(ROOM * 10000).astype("u2"), "--depth-scale 10000"),
        ("a.exr", np.float32(ROOM), ""),
        ("a.exr", np.float32(np.dstack([ROOM] * 3) * 100), "--depth-scale 100"),
        ("a.pfm", np.float32(ROOM * np.linalg.norm(RAYS, axis=2)), "--depth-kind radial"),
        ("a.pfm", np.float32(40 / ROOM), "--depth-kind inverse --depth-scale 40"),
        ("a.pfm", np.float32(900 / ROOM - 400), f"--depth-kind inverse {ENDS}"),
        ("a.png", stretched(1 / ROOM), f"--depth-kind inverse {ENDS}"),
        ("a.png", stretched(ROOM), ENDS),
    ],
)
def test_every_kind_of_depth_gives_the_same_metres(tmp_path, name, values, words):
    cv2.imwrite(path := tmp_path / name, values)
    metres, _ = run(path, *TYPED, "--neighbours", 0, *words.split())
    np.testing.assert_allclose(metres, ROOM, atol=2e-4)


def test_what_is_no_reading_is_a_hole(tmp_path):
    holed = ROOM.copy()
    holed[5, :6] = 0, -1, np.nan, np.inf, 1e10, 50
    path = write_pfm(tmp_path / "a.pfm", holed)
    metres, found = run(path, *TYPED, "--neighbours", 0, "--max-depth", 20)
    assert found["holes"] == (metres == 0).sum() == 6
    assert not metres[5, :6].any()


# These formats put the first pixel's centre at 0.
MATRIX = [FX, 0, CX - 0.5, 0, FY, CY - 0.5, 0, 0, 1]
COLUMNS = np.reshape(MATRIX, (3, 3)).T.ravel().tolist()
CALIBRATIONS = {
    "row": f"{FX} {FY} {CX} {CY}",
    "comment": f"# Kinect 2, calibrated 2024-03-01\r\n{FX}, {FY}, {CX}, {CY}\r\n",
    "title": f"RGB-D camera 3\n\n{FX} {FY} {CX} {CY}\n",
    "header": f"# width height fx fy cx cy depth_scale\n120 90 {FX} {FY} {CX} {CY} 5000\n",
    "larger": f"240 180 {2 * FX} {2 * FY} {2 * CX} {2 * CY}",
    "sheet": f'\ufeffMy camera\r\n"CX","CY","FX","FY"\r\n{CX},{CY},{FX},{FY}\r\n',
    "more columns": f"frame,fx,fy,cx,cy,k1,time\n7,{FX},{FY},{CX},{CY},0,12.5\n",
    "notes": f"file,fx,fy,cx,cy\nleft.png,{FX},{FY},{CX},{CY}\n",
    "commas": f"fx;fy;cx;cy\n{FX};{FY};{CX};{CY}\n".replace(".", ","),
    "names": f"Camera.fx: {FX}\nCamera.fy: {FY}\nCamera.cx = {CX}\nCamera.cy = {CY}\nfps: 30\n",
    "matrix": f"{FX:e} 0 {CX:e}\n0 {FY:e} {CY:e}\n0 0 1\n",
    "scannet": f"{FX} 0 {CX} 0\n0 {FY} {CY} 0\n0 0 1 0\n0 0 0 1\n",
    "json": json.dumps({"w": 120, "h": 90, "fl_x": FX, "fl_y": FY, "cx": CX, "cy": CY}),
    "open3d": json.dumps({"height": 90, "intrinsic_matrix": COLUMNS, "width": 120}, indent=1),
    "realsense": json.dumps({"fx": FX, "fy": FY, "ppx": CX - 0.5, "ppy": CY - 0.5, "coeffs": [0]}),
    "ros": f"image_width: 120\nimage_height: 90\ncamera_name: d\ncamera_matrix:\n  rows: 3\n"
    f"  cols: 3\n  data: {MATRIX}\nprojection_matrix:\n  rows: 3\n  cols: 4\n  data: {[1] * 12}\n",
}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize("name", CALIBRATIONS)
def test_a_calibration_reads_the_same_however_it_was_saved(depth, name, encoding):
    depth.with_name("k.txt").write_bytes(CALIBRATIONS[name].encode(encoding))
    assert run(depth, "--intrinsics", depth.with_name("k.txt"))[1]["intrinsics"] == list(K)


@pytest.mark.parametrize("name", ["k.yml", "k.json", "k.xml"])
def test_opencv_s_own_files_are_read_and_their_distortion_noted(depth, name):
    storage = cv2.FileStorage(str(path := depth.with_name(name)), cv2.FILE_STORAGE_WRITE)
    storage.write("camera_matrix", np.reshape(MATRIX, (3, 3)))
    storage.write("dist_coeffs", np.array([[0.1, 0, 0, 0, 0]]))
    storage.release()
    done = lightmill("mesh", depth, "--intrinsics", path, "-o", f"{path}.pcd", "--json")
    assert json.loads(done.stdout)["intrinsics"] == list(K)
    assert "distortion" in done.stderr


def test_a_field_of_view_is_the_photograph_s_and_may_come_from_exif(depth):
    assert run(depth, "--fov", 90)[1]["intrinsics"] == pytest.approx([60, 60, 60, 45])
    exif = Image.Exif()
    exif.get_ifd(0x8769)[41989] = 26
    Image.new("RGB", (480, 360)).save(photo := depth.with_name("photo.jpg"), exif=exif)
    focal = 26 * 150 / np.hypot(36, 24)
    assert run(depth, "--image", photo)[1]["intrinsics"] == pytest.approx([focal, focal, 60, 45])
    larger = ",".join(str(4 * k) for k in K)
    assert run(depth, "--image", photo, "--intrinsics", larger)[1]["intrinsics"] == list(K)
    assert np.array_equal(mesh(ROOM, np.reshape(MATRIX, (3, 3))).points, mesh(ROOM, K).points)


def test_holes_continue_planes_and_follow_the_photograph_s_edges():
    holes = (X < 9) | (Y > 82) | (np.hypot(X - 100, Y - 30) < 12)
    holes |= (abs(X - 71) < 9) & (abs(Y - 40) < 8)
    filled = mesh(np.where(holes, 0, ROOM), K, image=PHOTO, neighbours=0, fill_holes=True).depth
    assert np.array_equal(filled[~holes], np.float32(ROOM[~holes]))
    np.testing.assert_allclose(filled, ROOM, rtol=0.01)
    lone = mesh(np.where((X == 7) & (Y == 80), 2.0, 0), K, fill_holes=True).depth
    np.testing.assert_allclose(lone, 2, rtol=1e-6)


@needs_data
@pytest.mark.parametrize("scene", ["tum_office", "tum_desk"])
def test_readings_hidden_from_a_real_scene_are_found_again(scene):
    folder = DATA / "rgbd" / scene
    truth = cv2.imread(folder / "depth.png", cv2.IMREAD_UNCHANGED) / 5000
    hidden = (np.indices(truth.shape) % 64 < 24).all(0)
    photo = read_image(folder / "color.png")
    filled = mesh(truth * ~hidden, fov=63, image=photo, neighbours=0, fill_holes=True).depth
    errors = abs(filled[hidden & (truth > 0)] / truth[hidden & (truth > 0)] - 1)
    assert np.median(errors) < 0.005 and (errors < 0.05).mean() > 0.9


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("depth.pfm", 2, "give --intrinsics, or --fov"),
        ("depth.pfm --fov 60 --intrinsics 1,1,1,1", 2, "not both"),
        ("depth.pfm --intrinsics 500,500,60", 2, "no intrinsics were found"),
        ("depth.pfm --intrinsics 0,0,60,45", 1, "is no camera"),
        ("depth.pfm --intrinsics 0.9,1.2,0.5,0.5", 1, "in pixels"),
        ("depth.pfm --intrinsics 90,120,100,100,45,60", 1, "another shape"),
        ("depth.pfm --intrinsics missing.txt", 1, "missing.txt: cannot open"),
        ("depth.pfm --intrinsics codes.png", 1, "codes.png"),
        ("depth.pfm --intrinsics two.txt", 1, "several cameras"),
        ("depth.pfm --intrinsics nan.txt", 1, "fy has no number"),
        ("depth.pfm --fov 60 --depth-kind inverse", 2, "give --near and --far"),
        ("depth.pfm --fov 60 --near 3 --far 2", 2, "far the greater"),
        ("depth.pfm --fov 60 --max-depth 1", 1, "no reading"),
        ("depth.pfm --fov 60 --image tall.png", 1, "another shape"),
        ("depth.pfm --fov 60 --save-depth ./depth.pfm", 2, "would be overwritten"),
        ("depth.pfm --fov 60 --save-depth a.png", 2, "cannot hold metres"),
        ("depth.pfm --fov 60 -o a.stl", 2, "end it in .ply"),
        ("depth.pfm --fov 60 -o missing/a.pcd", 1, "missing/a.pcd"),
        ("codes.png --fov 60", 2, "give --depth-scale"),
        ("tall.png --fov 60 --depth-scale 1", 1, "false colours"),
    ],
)
def test_a_refusal_names_the_cause_and_writes_nothing(depth, words, status, message):
    folder = depth.parent
    cv2.imwrite(folder / "codes.png", stretched(ROOM))
    Image.new("RGB", (90, 120), "red").save(folder / "tall.png")
    (folder / "two.txt").write_text("fx fy cx cy\n100 100 60 45\n200 200 60 45\n")
    (folder / "nan.txt").write_text("fx: 100\nfy: NaN\ncx: 60\ncy: 45\n")
    before = set(folder.iterdir())
    done = lightmill("mesh", "-o", "a.ply", *words.split(), status=status, cwd=folder)
    assert message in done.stderr
    assert set(folder.iterdir()) == before


def test_arrays_are_refused_as_files_are():
    for arguments in {}, {"fov": 60, "depth_kind": "inverse"}, {"fov": 60, "neighbours": -1}:
        with pytest.raises(UsageError):
            mesh(ROOM, **arguments)
    with pytest.raises(UsageError, match="depth_scale"):
        mesh(stretched(ROOM), K)
    with pytest.raises(DataError, match="no reading"):
        mesh(0 * ROOM, K)
