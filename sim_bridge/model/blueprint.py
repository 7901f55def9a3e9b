"""One robot's MuJoCo spec, and what building it measured."""

import math
from dataclasses import dataclass

import mujoco

from sim_bridge.common.notes import Notes
from sim_bridge.common.settings import RobotSettings
from sim_bridge.description.robot import Description
from sim_bridge.model.compiler import compile_spec
from sim_bridge.model.contacts import exclude_overlapping
from sim_bridge.model.gains import ServoDesign, design_servos
from sim_bridge.model.inertia import set_inertias
from sim_bridge.model.names import body_name
from sim_bridge.model.shapes import SEEN_GROUP, ShapeBuilder
from sim_bridge.model.skeleton import build_skeleton, start_positions
from sim_bridge.model.tyres import fit_tyre, let_skids_slide
from sim_bridge.model.wheels import find_wheels


@dataclass(frozen=True)
class Blueprint:
    """`spec` has the root link at the origin, and no actuators: those are named for the instance, in the world."""

    spec: mujoco.MjSpec
    fixed: bool
    mass: float
    start: dict[str, float]
    servos: dict[str, ServoDesign]
    wheel_radii: dict[str, float]


def build_blueprint(description: Description, settings: RobotSettings, notes: Notes) -> Blueprint:
    fixed = description.root == "world" if settings.fixed is None else settings.fixed
    spec = build_skeleton(description, settings.joints, fixed=fixed)
    bodies = {name: spec.body(body_name(name)) for name in description.links}
    shapes = ShapeBuilder(spec, notes)
    for name, link in description.links.items():
        shapes.add_collisions(bodies[name], link, decompose=not {name, "*"}.isdisjoint(settings.decompose))
    collisions = {name: list(body.geoms) for name, body in bodies.items()}
    if not (fixed or any(collisions.values())):
        notes.add("info", description.place, "it has no <collision>, so it falls through the floor unless it is fixed.")
    set_inertias(spec, description, fixed=fixed, notes=notes)

    # Measure the robot alone, before it has the visual meshes that take longest to compile.
    start = start_positions(description, notes)
    model = compile_spec(spec, description.place)
    data = mujoco.MjData(model)
    for name, position in start.items():
        data.joint(name).qpos[0] = position
    mujoco.mj_kinematics(model, data)
    mujoco.mj_comPos(model, data)
    mujoco.mj_makeM(model, data)
    geoms = sorted(spec.geoms, key=lambda geom: geom.id)
    if settings.self_collision:
        mujoco.mj_collision(model, data)
        exclude_overlapping(spec, model, data)

    is_mobile = not fixed or any(joint.type == "floating" for joint in description.joints.values())
    wheels = find_wheels(description, model, data) if is_mobile else []
    if wheels:
        let_skids_slide(geoms, description, model, data, wheels, notes)
    for wheel in wheels:
        fit_tyre(geoms, description, model, data, wheel, notes)
    for name, link in description.links.items():
        if not shapes.add_visuals(bodies[name], link):
            for geom in collisions[name]:
                geom.group = SEEN_GROUP
    servos = design_servos(description, model, data, wheels, loaded=settings.gain_rule == "loaded")
    for design in servos.values():
        if not 0 < design.inertia < math.inf:
            raise design.joint.place.error(
                f"what joint '{design.joint.name}' moves is lost in rounding: the robot's masses or lengths differ "
                "too much. Check their units."
            )
    return Blueprint(
        spec=spec,
        fixed=fixed,
        mass=float(model.body_mass.sum()),
        start=start,
        servos=servos,
        wheel_radii={wheel.joint.name: wheel.radius for wheel in wheels},
    )
