import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image
from support.rigs import (
    R_LINK_OPTICAL,
    ROOM,
    RPY,
    XYZ,
    carriage,
    distance_to_room,
    frame_pose,
    off_the_walls,
    pixel_directions,
    rotation,
    run,
    stand,
    wall,
)
from support.urdf import sensor, words

R_WC = rotation(RPY) @ R_LINK_OPTICAL
UPRIGHT = {"xyz": (0, 0, 0), "rpy": (0, 0, 0)}
SIZE = {"width": 161, "height": 120}
CALIBRATION = {"fx": 150, "fy": 170, "cx": 70.25, "cy": 66}
DISTORTIONS = [(-0.25, 0.08, 0.002, -0.003, 0), (0.2, -0.05, -0.004, 0.001, 0.01)]
FLAT_LIGHT = '<visual><headlight ambient="1 1 1" diffuse="0 0 0" specular="0 0 0"/></visual>'


def shoot(folder, kind, *scenery, tags=None, **options):
    sim, robot = stand(folder, sensor(kind, "head", **{"image": SIZE} | (tags or {})), scenery=scenery, **options)
    run(sim, 0.034)
    return robot.sensor("head")


def ball(position, radius, rgb=(1, 0, 0)):
    return f'<geom size="{radius}" pos="{words(position)}" rgba="{words(rgb)} 1"/>'


def centre_of(weights):
    v, u = np.indices(weights.shape)
    return np.average(u, weights=weights), np.average(v, weights=weights)


def test_the_field_of_view_alone_sets_the_focal_length(tmp_path):
    square = {"image": {"width": 600, "height": 600}, "horizontal_fov_rad": 1.3962634}
    plain = shoot(tmp_path, "camera", ROOM, tags=square).read()
    optics = {"horizontal_focal_length": 12, "vertical_focal_length": 50, "focus_distance": 1}
    assert_allclose(plain.intrinsics, [[357.53, 0, 299.5], [0, 357.53, 299.5], [0, 0, 1]], atol=0.005)
    assert (plain.pixels.shape, plain.pixels.dtype) == ((600, 600, 3), np.uint8)
    assert_array_equal(shoot(tmp_path, "camera", ROOM, tags=square | optics).read().pixels, plain.pixels)


@pytest.mark.parametrize("tags", [{"horizontal_fov_rad": 2.2}, {"intrinsics": CALIBRATION}])
def test_depth_is_along_the_optical_axis_of_the_reported_camera(tmp_path, tags):
    image = shoot(tmp_path, "depth_camera", ROOM, tags=tags).read()
    assert (image.pixels.shape, image.pixels.dtype) == ((120, 161), np.float32)
    assert_allclose(image.pixels, distance_to_room(XYZ, pixel_directions(image) @ R_WC.T), atol=1e-4)


def test_a_wall_is_at_two_metres_and_a_marker_projects_back_through_the_optical_frame(tmp_path):
    marker = '<geom type="box" size="0.001 0.05 0.05" pos="1.501 0.6 0.4"/>'
    sim, robot = stand(
        tmp_path, sensor("depth_camera", "head"), scenery=[wall(2), marker], xyz=XYZ * (0, 1, 1), rpy=(0.2, 0, 0)
    )
    run(sim, 0.034)
    image = robot.sensor("head").read()
    on_marker = image.pixels < 1.9
    assert_allclose(image.pixels[~on_marker], 2, atol=1e-5)
    assert np.all(np.less(centre_of(on_marker), (320, 240)))
    name, position, R_WF = frame_pose(sim, robot, robot.sensor("head"))
    point_F = (pixel_directions(image) * image.pixels[..., None])[on_marker].mean(axis=0)
    assert name == "head_optical_frame"
    assert_allclose(position + R_WF @ point_F, (1.5, 0.6, 0.4), atol=0.002)


def test_an_image_shows_the_moment_of_its_stamp_however_late_it_is_read(tmp_path):
    sim, robot = carriage(
        tmp_path, "continuous", sensor("depth_camera", "head", image=SIZE, update_rate=5), scenery=[ROOM]
    )
    robot.joint("drive").command(velocity=4)
    run(sim, 0.4)
    position, R_WL = robot.link("head").position, robot.link("head").rotation
    run(sim, 0.19)
    image = robot.sensor("head").read()
    assert image.stamp == 0.4
    directions_W = pixel_directions(image) @ (R_WL @ R_LINK_OPTICAL).T
    assert_allclose(image.pixels, distance_to_room(position, directions_W), atol=1e-4)


@pytest.mark.parametrize("k1", [0, 0.1])
def test_clipping(tmp_path, k1):
    tags = {"clip": {"near": 1, "far": 5}, "distortion": (k1, 0, 0, 0, 0)}
    scenery = ball((0.5, 0, 0), 0.1), ball((3, 0, 0), 0.3, (0, 1, 0)), wall(5.01, 'rgba="1 0 0 1"')
    depth = shoot(tmp_path, "depth_camera", *scenery, tags=tags, **UPRIGHT).read().pixels
    assert (depth[60, 80], depth[0, 0], depth[60, 0]) == (-np.inf, np.inf, np.inf)
    colour = shoot(tmp_path, "camera", *scenery, tags=tags, header=FLAT_LIGHT, **UPRIGHT).read().pixels
    assert_array_equal(colour[60, 80], (0, 255, 0))
    assert not np.all(colour == (255, 0, 0), axis=-1).any()


@pytest.mark.parametrize("projection", ["orthographic", "orthogonal", "orthgonal"])
@pytest.mark.parametrize(
    "tags", [{"orthographic_width": 2}, {"horizontal_focal_length": 10, "horizontal_fov_rad": np.pi / 2}]
)
def test_orthographic_rays_are_parallel(tmp_path, projection, tags):
    handle = shoot(tmp_path, "depth_camera", ROOM, tags={"projection": projection, **tags})
    image = handle.read()
    assert image.intrinsics.fx == pytest.approx(161 / 2)
    origins_W = XYZ + (pixel_directions(image) * (1, 1, 0)) @ R_WC.T
    assert_allclose(image.pixels, distance_to_room(origins_W, R_WC[:, 2]), atol=1e-4)
    assert off_the_walls(XYZ + handle._device.points(image) @ R_WC.T).max() < 1e-4


def test_a_texture_is_neither_mirrored_nor_turned(tmp_path):
    picture = np.array([[(255, 0, 0), (0, 255, 0)], [(0, 0, 255), (255, 255, 0)]], np.uint8)
    Image.fromarray(picture.repeat(32, 0).repeat(32, 1)).save(tmp_path / "poster.png")
    asset = '<asset><texture name="t" type="2d" file="poster.png"/><material name="m" texture="t"/></asset>'
    poster = '<geom type="box" size="1 1 0.01" pos="2 0 0" xyaxes="0 -1 0 0 0 1" material="m"/>'
    pixels = shoot(tmp_path, "camera", poster, header=FLAT_LIGHT + asset, **UPRIGHT).read().pixels
    assert_allclose(pixels[36:85:48, 56:105:48], picture, atol=1)


def test_a_light_shades_by_the_cosine_of_its_incidence(tmp_path):
    dark = '<visual><headlight active="0"/></visual>'
    light = '<light directional="true" dir="0.6 0 -0.8" diffuse="1 1 0.5" specular="0 0 0"/>'
    pixels = shoot(tmp_path, "camera", light, wall(2, 'rgba="1 0.5 1 1"'), header=dark, **UPRIGHT).read().pixels
    assert_allclose(pixels[60, 80], 255 * 0.6 * np.array([1, 0.5, 0.5]), atol=1)


@pytest.mark.parametrize(("kind", "scale"), [("camera", 255), ("depth_camera", 1)])
def test_noise_has_its_deviation_and_no_bias(tmp_path, kind, scale):
    handle = shoot(tmp_path, kind, ROOM, tags={"noise": 0.02}, header=FLAT_LIGHT)
    noisy, exact = handle.read().pixels, handle.read_ground_truth().pixels
    errors = (noisy.astype(float) - exact) / scale
    assert noisy.dtype == exact.dtype
    assert (errors.mean(), errors.std()) == pytest.approx((0, 0.02), abs=6e-4)


@pytest.mark.parametrize("coefficients", DISTORTIONS)
def test_distortion_puts_points_where_opencv_projects_them(tmp_path, coefficients):
    cv2 = pytest.importorskip("cv2")
    points_C = np.array([(-0.7, -0.6, 2), (0.95, 0.5, 2), (0.9, -0.6, 2)])
    balls = [ball(XYZ + R_WC @ point, 0.025, rgb) for point, rgb in zip(points_C, np.eye(3), strict=True)]
    tags = {"distortion": coefficients, "image": {"width": 644, "height": 480}}
    tags["intrinsics"] = {key: 4 * value for key, value in CALIBRATION.items()}
    black = '<geom size="9" rgba="0 0 0 1"/>'
    image = shoot(tmp_path, "camera", black, *balls, tags=tags, header=FLAT_LIGHT).read()
    expected, pinhole = (
        cv2.projectPoints(points_C, np.zeros(3), np.zeros(3), np.asarray(image.intrinsics), np.array(each, float))[0][
            :, 0
        ]
        for each in (image.distortion, [0] * 5)
    )
    assert np.linalg.norm(expected - pinhole, axis=1).min() > 5
    assert_allclose([centre_of(image.pixels[..., channel]) for channel in range(3)], expected, atol=0.2)


@pytest.mark.parametrize("coefficients", [(0, 0, 0, 0, 0), *DISTORTIONS])
def test_each_depth_point_lies_on_a_wall_and_projects_to_its_pixel(tmp_path, coefficients):
    cv2 = pytest.importorskip("cv2")
    tags = {"distortion": coefficients, "intrinsics": CALIBRATION, "points_topic": "points"}
    handle = shoot(tmp_path, "depth_camera", ROOM, tags=tags)
    image = handle.read()
    points_C = handle._device.points(image).reshape(-1, 3).astype(float)
    camera = np.asarray(image.intrinsics), np.array(image.distortion, float)
    pixels = cv2.projectPoints(points_C, np.zeros(3), np.zeros(3), *camera)[0].reshape(120, 161, 2)
    assert_allclose(pixels, np.indices((120, 161))[::-1].transpose(1, 2, 0), atol=0.01)
    assert off_the_walls(XYZ + points_C @ R_WC.T).max() < 1e-3
