"""Segmentation and box cameras, against the geometry of balls and against a depth camera."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from support import gazebo
from support.gazebo import fields_on, sdf_link, system, topics_of
from support.rigs import R_LINK_OPTICAL, RPY, XYZ, pixel_directions, rotation, run, stand
from support.urdf import box, joint, link, sensor, words, write_robot

from sim_bridge import SimBridgeError, Simulation

OPTICS = {"image": {"width": 160, "height": 120}, "clip": {"near": 0.5, "far": 6}}
BALLS = {
    "ball_1": ((3, 0.5, 0.2), 0.5),
    "ball_2": ((2, 0.1, 0.0), 0.25),
    "moon": ((5.9, -2.5, 1), 1.0),
    "mote": ((0.5, -0.1, -0.15), 0.06),
    "behind": ((-3, 0, 0), 0.5),
}
"""In the camera's link. One hides part of another, and the clipping planes cut two."""


def among_balls(folder, *parts):
    scenery = [
        f'<geom name="{name}" size="{radius}" pos="{words(XYZ + rotation(RPY) @ centre)}"/>'
        for name, (centre, radius) in BALLS.items()
    ]
    sim, robot = stand(folder, *parts, scenery=scenery)
    run(sim, 0.04)
    return sim, robot


def depths_of_balls(image):
    """By ball, infinite where a pixel's ray misses it."""
    rays = pixel_directions(image) @ R_LINK_OPTICAL.T
    for name, (centre, radius) in BALLS.items():
        a, b, c = np.sum(rays**2, axis=-1), rays @ centre, np.dot(centre, centre) - radius**2
        with np.errstate(invalid="ignore"):
            depth = (b - np.sqrt(b * b - a * c)) / a
        yield name, np.where(depth > 0, depth, np.inf)


def names_by_pixel(reading):
    return np.vectorize(lambda number: reading.labels[number] if number else "")(reading.pixels)


def bounds(mask):
    rows, columns = np.nonzero(mask)
    return columns.min(), rows.min(), columns.max(), rows.max()


@pytest.mark.parametrize("boxes", ["visible", "full"])
def test_each_pixel_and_box_names_the_nearest_ball(tmp_path, boxes):
    _, robot = among_balls(tmp_path, sensor("segmentation_camera", "head", boxes=boxes, **OPTICS))
    reading = robot.sensor("head").read()
    depths = dict(depths_of_balls(reading))
    nearest = np.min(list(depths.values()), axis=0)
    expected = np.where((nearest > 0.5) & (nearest < 6), np.array(list(depths))[np.argmin([*depths.values()], 0)], "")
    assert_array_equal(names_by_pixel(reading), expected)
    assert {*reading.labels.values()} == {each.name for each in reading.boxes} == {*BALLS} - {"behind"}
    for each in reading.boxes:
        alone = (depths[each.name] > 0.5) & (depths[each.name] < 6)
        assert each[3:] == bounds(alone if boxes == "full" else expected == each.name)


def test_a_full_box_takes_in_what_is_hidden(tmp_path):
    scenery = ['<geom name="ball" size="0.5" pos="3 0 0"/>', '<geom type="box" size="0.1 1 1" pos="2 1 0"/>']
    tags = [sensor("segmentation_camera", "head", boxes=kind, topic=kind, **OPTICS) for kind in ("visible", "full")]
    sim, robot = stand(tmp_path, *tags, scenery=scenery, xyz=(0, 0, 0), rpy=(0, 0, 0))
    run(sim, 0.04)
    visible, full = (robot.sensor("head", kind).read().boxes[0] for kind in ("visible", "full"))
    assert (visible.x_min, visible.x_max, full.x_min + full.x_max) == (80, full.x_max, 159)


@pytest.mark.parametrize(
    "lens",
    [{}, {"distortion": (-0.2, 0.05, 0.01, -0.01, 0)}, {"projection": "orthographic", "orthographic_width": 6}],
    ids=["pinhole", "distorted", "orthographic"],
)
def test_labels_agree_with_depth_pixel_for_pixel(tmp_path, lens):
    tags = [
        sensor(kind, "head", topic=f"{kind}/image", **OPTICS, **lens)
        for kind in ("segmentation_camera", "depth_camera")
    ]
    _, robot = among_balls(tmp_path, *tags)
    labels, camera = (
        robot.sensor("head", "segmentation_camera/image").read(),
        robot.sensor("head", "depth_camera/image"),
    )
    assert_array_equal(labels.pixels > 0, np.isfinite(camera.read().pixels))
    points = camera._device.points(camera.read()) @ R_LINK_OPTICAL.T
    assert len(labels.labels) >= 3
    for number, name in labels.labels.items():
        centre, radius = BALLS[name]
        assert np.linalg.norm(points[labels.pixels == number] - centre, axis=1) == pytest.approx(radius, abs=1e-3)


def test_classes_are_listed_or_follow_names(tmp_path):
    classes = {"dust": {"label": 7, "match": "speck mot*"}, "moon": {"label": 0}}
    _, robot = among_balls(tmp_path, sensor("segmentation_camera", "head", by="class", classes=classes, **OPTICS))
    reading = robot.sensor("head").read()
    assert reading.labels == {256: "ball", 7: "dust"}
    assert {*np.unique(reading.pixels)} == {0, 7, 256}
    assert [each[:3] for each in reading.boxes] == [
        ("ball_1", 256, "ball"),
        ("ball_2", 256, "ball"),
        ("mote", 7, "dust"),
    ]


def test_a_spawned_robot_is_one_thing_until_it_is_deleted(tmp_path):
    sim, robot = stand(tmp_path, sensor("segmentation_camera", "head", **OPTICS), xyz=(0, 0, 0), rpy=(0, 0, 0))
    parts = link("a", box(), mass=1), link("b", box(), mass=1), joint("j", "fixed", "a", "b", xyz=(0, 0.5, 0))
    sim.spawn(write_robot(tmp_path, *parts, name="pair"), xyz=(2, 0, 0), fixed=True)
    run(sim, 0.04)
    (found,) = robot.sensor("head").read().boxes
    assert found.name == "pair"
    assert found.x_max - found.x_min == pytest.approx(0.6 / 2 * robot.sensor("head").read().intrinsics.fx, abs=2)
    sim.delete("pair")
    run(sim, 0.04)
    assert not robot.sensor("head").read().pixels.any()


@pytest.mark.parametrize(
    ("tags", "cause"), [({"noise": 0.1}, "takes no noise"), ({"classes": {"cat": {"label": 300}}}, "255")]
)
def test_bad_tags_are_refused(tmp_path, tags, cause):
    with pytest.raises(SimBridgeError, match=rf".urdf:\d+.*{cause}"):
        stand(tmp_path, sensor("segmentation_camera", "head", **tags))


def label(number):
    return system("label", label=number)


def visual(y, inside=""):
    shape = "<geometry><box><size>0.2 0.4 0.4</size></box></geometry>"
    return f'<visual name="at{y}"><pose>3 {y} 0 0 0 0</pose>{shape}{inside}</visual>'


def labelled_world(folder, kind, **camera):
    """From the left: two models of class 40, the second with a visual of class 9, one with none, and a URDF's link."""
    eye = gazebo.sensor(kind, topic="eye", camera={"horizontal_fov": 1.4, "image": OPTICS["image"]} | camera)
    models = {
        "viewer": sdf_link("head", eye),
        "first": label(40) + sdf_link("body", visual(2)),
        "second": f'{label(40)}<model name="inner">{sdf_link("body", visual(1), visual(0, label(9)))}</model>',
        "plain": sdf_link("body", visual(-1)),
    }
    text = "".join(f'<model name="{name}"><static>1</static>{inside}</model>\n' for name, inside in models.items())
    path = folder / "labelled.sdf"
    path.write_text(f'<sdf version="1.9"><world name="w">\n{text}</world></sdf>')
    sim = Simulation(path)
    tag = f'<gazebo reference="body"><visual>{label(200)}</visual></gazebo><gazebo>{label(5)}</gazebo>'
    sim.spawn(write_robot(folder, link("body", box((0.2, 0.4, 0.4)), mass=1), tag), xyz=(3, -2, 0), fixed=True)
    run(sim, 0.02)
    return sim


COLUMNS = [round(79.5 - y / 2.9 * 80 / np.tan(0.7)) for y in (2, 1, 0, -1, -2)]


@pytest.mark.parametrize(
    ("kind", "colours"),
    [
        ("semantic", [[40] * 3, [40] * 3, [9] * 3, [0] * 3, [200] * 3]),
        ("panoptic", [[1, 0, 40], [2, 0, 40], [1, 0, 9], [0, 0, 0], [1, 0, 200]]),
    ],
)
def test_gazebos_maps_hold_the_label_plugins_numbers(tmp_path, caplog, kind, colours):
    viewer = labelled_world(tmp_path, "segmentation", segmentation_type=kind).robot("viewer")
    assert {*topics_of(viewer)} == {"/eye/labels_map", "/eye/colored_map", "/eye/camera_info"}
    assert fields_on(viewer, "/eye/labels_map")["data"][60, COLUMNS].tolist() == colours
    shown = fields_on(viewer, "/eye/colored_map")["data"][60, COLUMNS]
    assert len(np.unique(shown, axis=0)) == len(np.unique(colours, axis=0))
    assert "not simulated" not in caplog.text


def test_gazebos_box_camera_gives_boxes_and_a_picture(tmp_path):
    viewer = labelled_world(tmp_path, "boundingbox_camera", box_type="full_2d").robot("viewer")
    assert {*topics_of(viewer)} == {"/eye", "/eye_image", "/camera_info"}
    found = fields_on(viewer, "/eye")["detections"]
    assert [each["results"][0]["hypothesis"]["class_id"] for each in found] == ["40", "40", "9", "200"]
    ahead = found[2]["bbox"]
    assert ahead["center"]["position"] == {"x": 79.5, "y": 59.5}
    assert ahead["size_x"] == ahead["size_y"] == pytest.approx(0.4 / 2.9 * 80 / np.tan(0.7), abs=1)
    assert fields_on(viewer, "/eye_image")["data"].shape == (120, 160, 3)


def test_3d_boxes_are_listed_as_not_simulated(tmp_path, caplog):
    labelled_world(tmp_path, "boundingbox_camera", box_type="3d")
    assert "boxes are 3D" in caplog.text


def test_a_label_past_255_is_an_error_with_its_line(tmp_path):
    with pytest.raises(SimBridgeError, match=r"bot.sdf:4.*255"):
        Simulation().spawn(gazebo.write_model(tmp_path, sdf_link("body", visual(0)), label(256)))
