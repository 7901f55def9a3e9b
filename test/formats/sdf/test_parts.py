"""Joints, links, shapes, surfaces, looks and a world's fields, on cases with known answers."""

import math

import numpy as np
import pytest
import trimesh
from numpy.testing import assert_allclose
from support.sdf import (
    QUARTER,
    STATIC,
    assert_pose,
    axis,
    box,
    collision,
    element,
    joint,
    link,
    model,
    pose,
    read_robot,
    read_world,
    visual,
    write_model,
    write_world,
)

from sim_bridge.description import geometry
from sim_bridge.description.surroundings import Geodetic

TURNED = pose(f"1 2 3 0 0 {QUARTER}")
PAIR = (link("a"), link("b", TURNED))


@pytest.fixture
def read(tmp_path):
    """A model of these parts, about which there is nothing to note."""

    def read(*parts, **options):
        robot, notes = read_robot(write_model(tmp_path, "m", *parts, **options))
        assert notes == []
        return robot

    return read


@pytest.mark.parametrize("kind", ["fixed", "revolute", "continuous", "prismatic", "ball", "universal", "screw"])
def test_a_joint_is_in_its_childs_frame_and_has_no_limit_by_default(read, kind):
    found = read(*PAIR, joint("j", kind, "a", "b", pose("0 0 1 0 0 0"))).joints["j"]
    assert (found.type, found.lower, found.upper, found.effort) == (kind, -math.inf, math.inf, math.inf)
    assert_pose(found.origin @ found.frame, (1, 2, 4), (0, 0, math.pi / 2))
    if kind == "universal":
        assert_allclose([found.axis, found.second_axis], np.eye(3)[:2], atol=1e-9)
    else:
        assert_allclose(found.axis, (0, 0, 1), atol=1e-9)


@pytest.mark.parametrize(
    ("given", "axis_C"),
    [
        (axis("2 0 0"), (0, 1, 0)),
        (axis("2 0 0", expressed_in="b"), (1, 0, 0)),
        (axis("2 0 0", expressed_in="__model__"), (0, -1, 0)),
        (axis("2 0 0", "<use_parent_model_frame>true</use_parent_model_frame>"), (0, -1, 0)),
    ],
)
def test_an_axis_is_in_the_joints_frame_unless_it_names_another(read, given, axis_C):
    assert_allclose(read(*PAIR, joint("j", "revolute", "a", "b", TURNED, given)).joints["j"].axis, axis_C, atol=1e-9)


def test_a_joint_has_its_limits_its_dynamics_and_its_leader(read):
    limit = "<limit><lower>-1</lower><upper>2</upper><effort>3</effort><velocity>-1</velocity></limit>"
    spring = "<spring_stiffness>6</spring_stiffness><spring_reference>7</spring_reference>"
    dynamics = element("dynamics", "<damping>4</damping><friction>5</friction>", spring)
    mimic = '<mimic joint="j"><multiplier>2</multiplier><offset>1</offset><reference>3</reference></mimic>'
    leader = joint("j", "revolute", "a", "b", axis("0 0 1", limit, dynamics))
    follower = joint("k", "screw", "b", "c", axis("0 0 1", mimic), "<screw_thread_pitch>0.01</screw_thread_pitch>")
    j, k = read(model("in", *PAIR, link("c"), leader, follower)).joints.values()
    assert (j.lower, j.upper, j.effort, j.velocity) == (-1, 2, 3, math.inf)
    assert (j.damping, j.friction, j.spring) == (4, 5, (6, 7))
    assert (k.mimic.joint, k.mimic.multiplier, k.mimic.offset) == ("in::j", 2, -5)
    assert k.pitch == pytest.approx(0.01 / math.tau)


def test_joints_to_the_world_loops_and_links_with_no_joint(read):
    ends = [("world", "a"), ("a", "b"), ("world", "b")]
    robot = read(*PAIR, link("loose", TURNED), *(joint("-".join(each), "revolute", *each) for each in ends))
    assert (robot.chains["b"], list(robot.loops)) == (("world", "a", "b"), ["world-b"])
    assert_pose(robot.free_links["loose"], (1, 2, 3), (0, 0, math.pi / 2))


def test_a_link_has_its_flags_and_its_models_self_collision(read):
    flags = "<gravity>false</gravity><kinematic>1</kinematic><self_collide>false</self_collide>"
    links = read("<self_collide>true</self_collide>", link("a"), link("b", flags)).links.values()
    found = [(each.has_gravity, each.is_kinematic, each.self_collides) for each in links]
    assert found == [(True, False, True), (False, True, False)]


def test_an_inertia_is_turned_by_its_pose_and_omitted_values_are_one(read):
    given = element("inertial", TURNED, "<inertia><ixx>2</ixx><izz>2.5</izz></inertia>")
    a, b = (each.inertial for each in read(link("a"), link("b", given)).links.values())
    assert (a.mass, b.mass, b.centre.tolist()) == (1, 1, [1, 2, 3])
    assert_allclose([a.inertia, b.inertia], [np.eye(3), np.diag([1, 2, 2.5])], atol=1e-9)


def test_a_static_models_inertia_does_not_matter(read):
    assert read(STATIC, link("a", "<inertial><mass>-1</mass><inertia><ixx>nan</ixx></inertia></inertial>")).is_static


ROUND = "<radius>0.2</radius><length>0.6</length>"
SOLIDS = {
    box("0.1 0.2 0.3"): trimesh.creation.box((0.1, 0.2, 0.3)),
    f"<cylinder>{ROUND}</cylinder>": trimesh.creation.cylinder(0.2, 0.6, sections=200),
    f"<capsule>{ROUND}</capsule>": trimesh.creation.capsule(0.6, 0.2, count=(120, 120)),
    f"<cone>{ROUND}</cone>": trimesh.creation.cone(0.2, 0.6, sections=200).apply_translation((0, 0, -0.3)),
    "<ellipsoid><radii>1 2 3</radii></ellipsoid>": trimesh.creation.icosphere(5).apply_scale((1, 2, 3)),
    "<mesh><uri>../cube.stl</uri><scale>1 2 3</scale></mesh>": trimesh.creation.box((1, 2, 3)),
}


@pytest.mark.parametrize("form", SOLIDS)
def test_an_automatic_inertia_is_that_of_the_solid(read, tmp_path, form):
    trimesh.creation.box().export(tmp_path / "cube.stl")
    shape = collision(form, pose("1 2 3 0.3 0.5 0.7"), "<density>500</density>")
    found = read(link("a", '<inertial auto="true"/>', shape)).links["a"].inertial
    solid = SOLIDS[form].copy()
    solid.apply_transform(trimesh.transformations.compose_matrix(angles=(0.3, 0.5, 0.7), translate=(1, 2, 3)))
    assert found.mass == pytest.approx(500 * solid.volume, rel=3e-3)
    assert_allclose(found.centre, solid.center_mass, atol=1e-4)
    assert_allclose(found.inertia, 500 * solid.moment_inertia, atol=3e-3 * found.inertia.max())


@pytest.mark.parametrize(
    ("form", "expected"),
    [
        ("<box/>", geometry.Box(size=(1, 1, 1))),
        ("<sphere/>", geometry.Sphere(radius=1)),
        ("<cylinder><length>3</length></cylinder>", geometry.Cylinder(radius=1, length=3)),
        ("<capsule/>", geometry.Capsule(radius=0.5, length=1)),
        ("<cone><radius>2</radius></cone>", geometry.Cone(radius=2, length=1)),
        ("<ellipsoid><radii>1 2 3</radii></ellipsoid>", geometry.Ellipsoid(radii=(1, 2, 3))),
        ("<plane><size>4 5</size></plane>", geometry.Plane(size=(4, 5))),
        ("<heightmap><uri>model.config</uri><size>9 8 2</size></heightmap>", geometry.Terrain((9, 8, 2))),
        (
            element(
                "polyline", *(element("point", each) for each in ("0 0", "1 0", "0 2", "0 0")), "<height>3</height>"
            ),
            geometry.Extrusion((((1, 0), (0, 2), (0, 0)),), 3),
        ),
        (
            (
                '<mesh optimization="convex_decomposition"><uri>model.config</uri>'
                "<submesh><name>wheel</name><center>true</center></submesh></mesh>"
            ),
            geometry.Mesh(filename="model.config", part="wheel", is_centred=True, decompose=True),
        ),
    ],
)
def test_shapes(read, form, expected):
    assert read(link("a", collision(form))).links["a"].collisions[0].geometry == expected


def test_a_surface_has_its_friction_its_bounce_and_its_mask(read):
    friction = "<friction><ode><mu>1.79e308</mu><mu2>0</mu2><fdir1>3 0 0</fdir1></ode></friction>"
    bounce = "<bounce><restitution_coefficient>0.8</restitution_coefficient></bounce>"
    surface = element("surface", friction, bounce, "<contact><collide_bitmask>0x12</collide_bitmask></contact>")
    shapes = read(link("a", collision(box(), TURNED, surface), collision(box(), name="plain"))).links["a"].collisions
    given, plain = (each.surface for each in shapes)
    assert (given.friction, given.restitution, given.bitmask, given.grip.across) == (1e15, 0.8, 18, 0)
    assert_allclose(given.grip.direction, (0, 1, 0), atol=1e-9)
    assert (plain.friction, plain.restitution, plain.bitmask, plain.grip) == (1, 0, 0xFFFF, None)


SCRIPTS = """
material Own/Paint { technique { pass { diffuse 0.1 0.2 0.3 } } }
// material Own/Paint { diffuse 1 1 1 }
material Own/Wood
{
  technique { pass { texture_unit { texture wood.png } } }
}
"""
WOOD = "<albedo_map>materials/textures/wood.png</albedo_map>"


def script(name):
    return element("script", "<uri>model://m/materials/scripts</uri>", element("name", name))


@pytest.mark.parametrize(
    ("given", "rgba", "texture"),
    [
        ("<ambient>1 0 0 1</ambient><diffuse>0 0.5 0</diffuse>", (0, 0.5, 0, 1), None),
        ("<ambient>1 0 0 1</ambient>", (1, 0, 0, 1), None),
        (script("Gazebo/BlueTransparent"), (0, 0, 1, 0.5), None),
        (script("Own/Paint"), (0.1, 0.2, 0.3, 1), None),
        (script("Own/Wood"), (1, 1, 1, 1), "wood.png"),
        (f"<pbr><specular>{WOOD}</specular></pbr>", (1, 1, 1, 1), "wood.png"),
        (f"<pbr><metal>{WOOD}</metal></pbr>", (1, 1, 1, 1), "wood.png"),
    ],
)
def test_materials(read, tmp_path, given, rgba, texture):
    for name, text in (("scripts/own.material", SCRIPTS), ("textures/wood.png", "")):
        (tmp_path / "m/materials" / name).parent.mkdir(parents=True)
        (tmp_path / "m/materials" / name).write_text(text)
    shape = visual(box(), element("material", given), "<transparency>0.25</transparency>")
    found = read(link("a", shape)).links["a"].visuals[0].material
    assert (found.rgba, found.texture and found.texture.name, found.opacity) == (rgba, texture, 0.75)


def test_a_mesh_with_no_material_keeps_its_own(read):
    assert (
        not read(link("a", visual("<mesh><uri>model.config</uri></mesh>"))).links["a"].visuals[0].material.covers_mesh
    )


def test_a_light_is_posed_and_one_that_is_off_is_none(tmp_path):
    looks = "<direction>2 0 0</direction><diffuse>1 0.5 0</diffuse><intensity>0.5</intensity>"
    spot = element("light", TURNED, looks, "<spot><outer_angle>0.7</outer_angle></spot>", name="on", type="spot")
    off = element("light", "<light_on>false</light_on>", name="off", type="point")
    (found,) = read_world(write_world(tmp_path, spot, off))[0].lights
    assert (found.kind, found.diffuse, found.cone_rad, found.range_m) == ("spot", (0.5, 0.25, 0), 0.7, 10)
    assert_allclose([found.position, found.direction], [(1, 2, 3), (0, 1, 0)], atol=1e-9)


def test_an_empty_world_has_sdformats_defaults(tmp_path):
    world, _ = read_world(write_world(tmp_path))
    around = world.surroundings
    assert (world.gravity, world.timestep, around.wind, around.geodetic) == ((0, 0, -9.8), 0.001, (0, 0, 0), None)
    assert (around.magnetic_field, world.ambient) == ((5.5645e-6, 22.8758e-6, -42.3884e-6), (0.4, 0.4, 0.4))


def test_a_worlds_fields(tmp_path):
    place = "<latitude_deg>-22</latitude_deg><longitude_deg>43</longitude_deg><heading_deg>5</heading_deg>"
    parts = (
        "<physics><gravity>0 1 -3</gravity><max_step_size>0.1</max_step_size></physics>",
        '<physics default="true"><max_step_size>0.004</max_step_size></physics>',
        "<magnetic_field>1 2 3</magnetic_field><wind><linear_velocity>4 5 6</linear_velocity></wind>",
        "<scene><ambient>0.1 0.2 0.3 1</ambient><background>0 0 1</background></scene>",
        element("spherical_coordinates", place, "<elevation>80</elevation>"),
    )
    world, notes = read_world(write_world(tmp_path, *parts, version="1.5"))
    around = world.surroundings
    assert (world.gravity, world.timestep, around.magnetic_field, around.wind) == (
        (0, 1, -3),
        0.004,
        (1, 2, 3),
        (4, 5, 6),
    )
    assert (world.ambient, world.background) == ((0.1, 0.2, 0.3), (0, 0, 1))
    assert (around.geodetic, notes) == (Geodetic(-22, 43, 80, 5), [])
