"""Nav2 maps as worlds. Which cells are occupied follows the rules of Nav2's map server."""

import json

import numpy as np
import pytest
from PIL import Image
from ruamel.yaml import YAML
from support.rigs import level, rotation, run, scan_angles
from support.rover import CONFIG, drive
from support.urdf import link, mount, sensor, write_robot

from sim_bridge import SimBridgeError, Simulation
from sim_bridge.formats import maps
from sim_bridge.formats.rectangles import cover

BLACK, UNKNOWN, FREE = 0, 205, 254
KEYS = {"resolution": 0.05, "origin": [0, 0, 0], "negate": 0, "occupied_thresh": 0.65, "free_thresh": 0.196}


def write_map(folder, pixels, suffix="pgm", **keys):
    """One key to a line, with `image` on the first."""
    (pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)).save(folder / f"floor.{suffix}")
    values = {"image": f"floor.{suffix}"} | KEYS | keys
    (folder / "map.yaml").write_text("".join(f"{key}: {json.dumps(value)}\n" for key, value in values.items()))
    return folder / "map.yaml"


def walled_columns(path):
    """Of a map of one row."""
    (link_, _), *_ = maps.read_map(path).scenery[-1].links
    spans = [(wall.pose.position[0], wall.geometry.size[0] / 2) for wall in link_.collisions]
    return sorted(x for centre, half in spans for x in range(round(centre - half), round(centre + half)))


@pytest.mark.parametrize(
    ("keys", "greys"),
    [
        ({}, range(90)),
        ({"negate": 1}, range(166, 256)),
        ({"negate": True, "occupied_thresh": 0.2, "free_thresh": 0.1}, range(51, 256)),
        ({"occupied_thresh": 0.1, "free_thresh": 0.5}, range(128)),
        ({"mode": "Scale"}, range(90)),
        ({"mode": "scale", "occupied_thresh": 1, "free_thresh": 0}, range(2)),
        ({"mode": "raw", "negate": 1}, [100]),
    ],
)
def test_thresholds_negate_and_mode_choose_the_greys_that_are_walls(tmp_path, keys, greys):
    ramp = np.arange(256, dtype=np.uint8)[None]
    assert walled_columns(write_map(tmp_path, ramp, resolution=1, **keys)) == list(greys)


@pytest.mark.parametrize(
    ("mode", "suffix"), [("L", "png"), ("1", "pbm"), ("P", "png"), ("RGB", "ppm"), ("RGBA", "png"), ("L", "bmp")]
)
def test_any_kind_of_image_gives_the_same_walls(tmp_path, mode, suffix):
    image = Image.fromarray(np.uint8([[255, 0, 0, 255, 0]])).convert(mode)
    assert walled_columns(write_map(tmp_path, image, suffix, resolution=1)) == [1, 2, 4]


def test_deep_and_textual_images_are_scaled_to_their_own_white(tmp_path):
    path = write_map(tmp_path, np.uint16([[65535, 20000, 25000, 300]]), "png", resolution=1)
    assert walled_columns(path) == [1, 3]
    path = write_map(tmp_path, np.uint8([[0]]), resolution=1)
    (tmp_path / "floor.pgm").write_text("P2\n# CREATOR: an editor\n4 1\n15\n15 5 6 0\n")
    assert walled_columns(path) == [1, 3]


def test_a_cell_that_is_not_opaque_is_unknown(tmp_path):
    pixels = np.uint8([[[0, 255], [0, 254], [0, 0], [255, 255]]])
    assert walled_columns(write_map(tmp_path, pixels, "png", resolution=1)) == [0]


def building(rows=160, columns=240, speckles=60):
    """Two rooms with a door, a slanted wall, a pillar, an unknown patch and speckle. Nothing about it is symmetric."""
    pixels = np.full((rows, columns), FREE, np.uint8)
    pixels[10:30, 10:50] = UNKNOWN
    pixels[[3, 4, -3], 2:-2] = pixels[3:-2, [2, -3]] = BLACK
    pixels[3:70, 150] = pixels[90:-3, 150] = pixels[100:106, 40:47] = BLACK
    pixels[np.arange(20, 80) // 2 + 10, np.arange(70, 130)] = BLACK
    rng = np.random.default_rng(0)
    pixels[rng.integers(rows, size=speckles), rng.integers(columns, size=speckles)] = BLACK
    return pixels


def assert_scan_agrees(folder, path, xy_M):
    """From `xy_M`, in metres from the image's lower left corner. Each ray crosses free cells and ends on a wall."""
    keys = YAML(typ="safe").load(path)
    occupied = np.asarray(Image.open(path.parent / keys["image"]).convert("L"))[::-1] < 255 * 0.35
    cell, (*corner_W, yaw) = keys["resolution"], keys["origin"]
    heading_W = 0.4
    xyz_W = [*corner_W, 0.3] + rotation((0, 0, yaw)) @ [*xy_M, 0]
    lidar = sensor("lidar", "head", config="Example_Rotary_2D")
    sim = Simulation(path)
    robot = sim.spawn(write_robot(folder, link("world"), mount("head", "world", xyz_W, (0, 0, heading_W)), lidar))
    run(sim, 0.1)
    scan = robot.sensor("head").read()
    directions_M = level(scan_angles(scan) + heading_W - yaw)[:, :2]

    def is_wall(points_M):
        columns, rows = np.moveaxis(np.floor(points_M / cell).astype(int) + 1, -1, 0)
        padded = np.pad(occupied, 1)
        return padded[rows.clip(0, len(padded) - 1), columns.clip(0, padded.shape[1] - 1)]

    slack = cell / 50
    around = slack * np.array([[[1, 1]], [[1, -1]], [[-1, 1]], [[-1, -1]]])
    hits = np.isfinite(scan.ranges)
    assert hits.mean() > 0.9
    assert is_wall(xy_M + directions_M[hits] * scan.ranges[hits, None] + around).any(axis=0).all()
    clear = np.minimum(scan.ranges, cell * np.hypot(*occupied.shape))
    for fraction in np.linspace(0, 1, int(2 * clear.max() / cell), endpoint=False):
        assert not is_wall(xy_M + directions_M * fraction * clear[:, None] + around).all(axis=0).any()


@pytest.mark.parametrize(("suffix", "origin"), [("pgm", [-3.2, -5.0, 0]), ("png", [11.0, -2.5, 2.1])])
def test_a_scan_agrees_with_the_map(tmp_path, suffix, origin):
    assert_scan_agrees(tmp_path, write_map(tmp_path, building(), suffix, origin=origin), (5.01, 3.83))


@pytest.mark.parametrize(
    ("name", "xy_M"),
    [
        ("nav2/maps/tb3_sandbox.yaml", (8.01, 9.52)),
        ("nav2/maps/depot.yaml", (7.14, 7.83)),
        ("nav2/maps/warehouse.yaml", (15.11, 25.01)),
        ("aws_house/maps/turtlebot3_waffle_pi/map.yaml", (12.51, 12.52)),
        ("aws_warehouse/maps/005/map.yaml", (7.01, 10.52)),
    ],
)
def test_a_scan_agrees_with_a_real_map(tmp_path, shared, name, xy_M):
    assert_scan_agrees(tmp_path, shared / "worlds" / name, xy_M)


def test_a_wall_of_one_cell_stops_a_rover_and_unknown_cells_do_not(tmp_path):
    pixels = np.full((60, 80), UNKNOWN, np.uint8)
    pixels[:, 60] = BLACK
    sim = Simulation(write_map(tmp_path, pixels, origin=[1.5, -1, np.pi / 2]))
    rover = sim.spawn(CONFIG / "rover.urdf", rpy=(0, 0, np.pi / 2))
    drive(rover, 10, 10)
    run(sim, 5)
    assert 1.5 < rover.link("base_link").position[1] < 1.9  # the wall's face is at y = 2


def test_a_large_noisy_map_takes_a_box_for_each_speck_and_few_more(tmp_path):
    sim = Simulation(write_map(tmp_path, building(2000, 3000, speckles=5000), origin=[-20, -20, 0]))
    assert 4900 < np.count_nonzero(sim.model.geom_contype | sim.model.geom_conaffinity) < 5100


def test_boxes_cover_exactly_the_occupied_cells_and_a_straight_wall_is_one():
    cells = np.random.default_rng(1).random((40, 60)) < 0.45
    covered = np.zeros_like(cells)
    for left, bottom, right, top in cover(cells, 10_000):
        covered[bottom:top, left:right] = True
    assert np.array_equal(covered, cells)
    cross = np.zeros((9, 9), bool)
    cross[4] = cross[:, 2:4] = True
    assert sorted(cover(cross, 10).tolist()) == [[0, 4, 9, 5], [2, 0, 4, 9]]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("floor.pgm", "gone.pgm", r"map\.yaml:1: the image .*gone\.pgm cannot be read: No such file"),
        ("floor.pgm", "map.yaml", r"map\.yaml:1: the image .*map\.yaml is not a PGM, PNG"),
        ("floor.pgm", "cut.pgm", r"map\.yaml:1: the image .*cut\.pgm cannot be read: .*"),
        ("floor.pgm", "vast.pgm", r"map\.yaml:1: the image .*vast\.pgm has more cells than the limit of 150,000,000"),
        ("0.05", "0", r"map\.yaml:2: resolution is 0: it should be greater"),
        ("0.05", "0,05", r"map\.yaml:2: resolution is '0,05': write decimals with a point"),
        ("[0, 0, 0]", "[0, 0]", r"map\.yaml:3: origin is \[0, 0\]: it needs 3 numbers"),
        ("[0, 0, 0]", "[0, 0, .nan]", r"map\.yaml:3: origin is nan"),
        ("negate: 0", "mode: binary", r"map\.yaml:4: mode is 'binary'.*'trinary', 'scale' or 'raw'"),
        ("0.65", "65", r"map\.yaml:5: occupied_thresh is 65"),
        ("resolution", "resolutoin", r"map\.yaml:1: resolution is missing"),
    ],
)
def test_a_mistake_names_its_file_line_and_cause(tmp_path, old, new, message):
    path = write_map(tmp_path, building())
    (tmp_path / "cut.pgm").write_bytes((tmp_path / "floor.pgm").read_bytes()[:900])
    (tmp_path / "vast.pgm").write_bytes(b"P5 12300 12300 255 ")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(SimBridgeError, match=message):
        Simulation(path)


@pytest.mark.parametrize(("text", "way_out"), [("seed: 1", "--config"), ("- topic_name: scan", "--bridge-config")])
def test_another_kind_of_yaml_file_is_sent_to_its_flag(tmp_path, text, way_out):
    (tmp_path / "other.yaml").write_text(text)
    with pytest.raises(SimBridgeError, match=f"not a Nav2 map.* {way_out}"):
        Simulation(tmp_path / "other.yaml")


def test_an_image_of_noise_is_refused(tmp_path):
    noise = np.random.default_rng(2).integers(256, size=(2000, 2000), dtype=np.uint8)
    with pytest.raises(SimBridgeError, match="more boxes than the limit of 50,000"):
        Simulation(write_map(tmp_path, noise))
