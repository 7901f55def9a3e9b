"""What libsdformat makes of files, as JSON. It runs under Gazebo's Python: `python libsdformat.py FOLDERS FILE...`.

FOLDERS, joined by colons, are where `model://` looks. The keys are those of `sdf_facts.py`, and poses are in the world.
"""

import json
import sys
from pathlib import Path
from urllib.parse import unquote

import sdformat14 as sdf
from gz.math7 import Pose3d, Vector3d

UNSET_BITMASK = 0xFF
"""What the library gives where the file has none, against its own specification's 65535."""


def numbers(value):
    """Of a vector or a colour."""
    names = "rgba" if hasattr(value, "r") else "xyz"
    return [getattr(value, name)() for name in names if hasattr(value, name)]


def matrix(pose):
    """Its three axes, then its position."""
    axes = (pose.rot().rotate_vector(each) for each in (Vector3d.UNIT_X, Vector3d.UNIT_Y, Vector3d.UNIT_Z))
    return [*map(numbers, axes), numbers(pose.pos())]


def every(parent, kind):
    return [getattr(parent, f"{kind}_by_index")(index) for index in range(getattr(parent, f"{kind}_count")())]


def placed(X_WM, part, frame="__model__"):
    return X_WM * part.semantic_pose().resolve(frame)


def geometry(form):
    kind = form.type().name.lower().replace("???", "polyline")  # which its Python has no name for
    if kind in ("box", "plane", "heightmap"):
        return kind, numbers(getattr(form, f"{kind}_shape")().size())
    if kind in ("cylinder", "capsule", "cone"):
        shape = getattr(form, f"{kind}_shape")()
        return kind, [shape.radius(), shape.length()]
    if kind == "sphere":
        return kind, [form.sphere_shape().radius()]
    if kind == "ellipsoid":
        return kind, numbers(form.ellipsoid_shape().radii())
    return kind, numbers(form.mesh_shape().scale()) if kind == "mesh" else None


def shape_facts(shape, X_WM):
    X_WS, form = placed(X_WM, shape), shape.geometry()
    kind, size = geometry(form)
    facts = {"pose": matrix(X_WS), "kind": kind, "size": size}
    if kind == "plane":
        normal_W = X_WS.rot().rotate_vector(form.plane_shape().normal())
        facts |= {"pose": None, "position": numbers(X_WS.pos()), "normal": numbers(normal_W)}
    if kind == "heightmap":
        offset = form.heightmap_shape().position()
        facts["pose"] = matrix(X_WS * Pose3d(*numbers(offset), 0, 0, 0))
    if kind == "mesh":
        facts |= {"file": form.mesh_shape().uri().rpartition("/")[2], "submesh": form.mesh_shape().submesh()}
    if isinstance(shape, sdf.Visual):
        material = shape.material()
        is_plain = material and not material.script_name() and not any(numbers(material.emissive())[:3])
        colour = numbers(material.diffuse()) if is_plain else [0]
        return facts | {"transparency": shape.transparency(), "colour": colour if any(colour[:3]) else None}
    ode = shape.surface().friction().ode()
    friction = ode.mu() if ode.mu() == ode.mu2() else None
    mask = shape.surface().contact().collide_bitmask()
    return facts | {"friction": friction, "bitmask": None if mask == UNSET_BITMASK else mask}


def link_facts(link, X_WM, is_static):
    facts = {"pose": matrix(placed(X_WM, link)), "static": is_static}
    if is_static:
        return facts
    inertial = link.inertial()
    return facts | {
        "gravity": link.enable_gravity(),
        "mass": inertial.mass_matrix().mass(),
        "centre": numbers(inertial.pose().pos()),
        "inertia": [[inertial.moi()(row, column) for column in range(3)] for row in range(3)],
    }


def joint_facts(joint, X_WM, prefix, frame):
    X_WJ, kind = placed(X_WM, joint, frame), joint.type().name.lower().replace("revolute2", "universal")
    ends = [joint.resolve_parent_link(), joint.resolve_child_link()]
    facts = {"pose": matrix(X_WJ), "ends": [end if end == "world" else prefix + end for end in ends]}
    facts["kind"] = kind
    if kind in ("fixed", "ball") or not (axis := joint.axis(0)):
        return facts
    facts["axis"] = numbers(X_WJ.rot().rotate_vector(axis.resolve_xyz("")))
    if kind == "universal" and joint.axis(1):
        facts["axis2"] = numbers(X_WJ.rot().rotate_vector(joint.axis(1).resolve_xyz("")))
    if kind == "screw":
        facts["pitch"] = joint.screw_thread_pitch()
    if kind != "continuous":
        facts["range"] = [max(axis.lower(), -1e12), min(axis.upper(), 1e12)]
    if mimic := axis.mimic():
        facts["mimic"] = [mimic.multiplier(), mimic.offset() - mimic.multiplier() * mimic.reference()]
    return facts | {
        "most": [each if 0 < each < 1e12 else 1e12 for each in (axis.effort(), axis.max_velocity())],
        "dynamics": [axis.damping(), axis.friction(), axis.spring_stiffness(), axis.spring_reference()],
    }


def optics(sensor):
    if lidar := sensor.lidar_sensor():
        facts = {"range": [lidar.range_min(), lidar.range_max()] if lidar.range_max() else None}
        for sweep in ("horizontal", "vertical"):
            samples, resolution, *angles = (
                getattr(lidar, f"{sweep}_scan_{each}")() for each in ("samples", "resolution", "min_angle", "max_angle")
            )
            facts[sweep] = [samples * resolution, *(each.degree() for each in angles)]
        return facts | {"noise": [lidar.lidar_noise().mean(), lidar.lidar_noise().std_dev()]}
    if (camera := sensor.camera_sensor()) and sensor.type_str() in ("camera", "rgbd_camera"):
        image = [camera.image_width(), camera.image_height(), camera.horizontal_fov().radian()]
        return {"image": image, "clip": [camera.near_clip(), camera.far_clip()]}
    return {}


def sensors(owner, X_WM, name, frame="__model__"):
    for sensor in every(owner, "sensor"):
        facts = {"pose": matrix(placed(X_WM, sensor, frame)), "rate": sensor.update_rate()}
        yield f"sensor {name} {sensor.name()}", facts | optics(sensor)


def lights(owner, X_WM, name, frame):
    for index, light in enumerate(each for each in every(owner, "light") if each.light_on()):
        X_WL = placed(X_WM, light, frame)
        factors = [getattr(light, f"{each}_attenuation_factor")() for each in ("constant", "linear", "quadratic")]
        facts = {
            "kind": light.type().name.lower(),
            "position": numbers(X_WL.pos()),
            "direction": numbers(X_WL.rot().rotate_vector(light.direction().normalized())),
            "colour": [each * light.intensity() for each in numbers(light.diffuse())[:3]],
            "attenuation": [*factors, light.attenuation_range()],
            "cone": light.spot_outer_angle().radian(),
        }
        yield f"light {name} {index}", facts | ({"direction": None} if facts["kind"] == "point" else {})


def joints(owner, X_WM, prefix, frame, is_static):
    for joint in every(owner, "joint"):
        facts = joint_facts(joint, X_WM, prefix, frame)
        if not is_static:
            yield f"joint {prefix}{joint.name()}", facts
        yield from sensors(joint, X_WM, facts["ends"][1], frame)


def model_facts(model, X_WM, prefix, is_static=False):
    prefix, is_static = f"{prefix}{model.name()}::", is_static or model.static()
    for link in every(model, "link"):
        name = prefix + link.name()
        yield f"link {name}", link_facts(link, X_WM, is_static)
        for kind in ("visual", "collision"):
            for shape in every(link, kind):
                if shape.geometry().type() != sdf.GeometryType.EMPTY:
                    yield f"{kind} {name} {shape.name()}", shape_facts(shape, X_WM)
        yield from sensors(link, X_WM, name)
        yield from lights(link, X_WM, name, "__model__")
    yield from joints(model, X_WM, prefix, "__model__", is_static)
    for nested in every(model, "model"):
        yield from model_facts(nested, placed(X_WM, nested), prefix, is_static)


def world_facts(world):
    facts = {
        "gravity": numbers(world.gravity()),
        "magnetic_field": numbers(world.magnetic_field()),
        "wind": numbers(world.wind_linear_velocity()),
        "timestep": world.physics_default().max_step_size(),
    }
    if scene := world.scene():
        facts |= {"ambient": numbers(scene.ambient())[:3], "background": numbers(scene.background())[:3]}
    if origin := world.spherical_coordinates():
        angles = (origin.latitude_reference(), origin.longitude_reference(), origin.heading_offset())
        facts["geodetic"] = [*(each.degree() for each in angles), origin.elevation_reference()]
    yield "world", facts
    yield from lights(world, Pose3d(), "world", "world")
    yield from joints(world, Pose3d(), "", "world", False)
    for model in every(world, "model"):
        yield from model_facts(model, placed(Pose3d(), model, "world"), "")


def read(file, config):
    root, errors = sdf.Root(), ""
    try:
        root.load(file, config)
    except sdf.SDFErrorsException as error:
        errors = str(error)
    try:
        if root.world_count():
            return {"errors": errors, "facts": dict(world_facts(root.world_by_index(0)))}
        if model := root.model():
            return {"errors": errors, "facts": dict(model_facts(model, model.semantic_pose().resolve(""), ""))}
    except sdf.SDFErrorsException as error:
        errors += str(error)
    return {"errors": errors, "facts": {}}


def stand_in(uri):
    """For a model of Fuel, or a bare name, the folder of that name."""
    name = unquote(uri).lower().rpartition("/models/")[2].partition("/")[0] if uri.startswith("http") else uri
    return next((str(each) for folder in sys.argv[1].split(":") if (each := Path(folder, name)).exists()), "")


if __name__ == "__main__":
    config = sdf.ParserConfig()
    config.set_calculate_inertial_configuration(sdf.ConfigureResolveAutoInertials.SAVE_CALCULATION)
    config.urdf_set_preserve_fixed_joint(True)
    config.add_uri_path("model://", sys.argv[1])
    config.set_find_callback(stand_in)
    print("\n" + json.dumps([read(file, config) for file in sys.argv[2:]]))
