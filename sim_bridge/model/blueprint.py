"""One robot's MuJoCo spec, and what building it measured."""

import math
from dataclasses import dataclass

import mujoco
import numpy as np

from sim_bridge.common.frames import Pose
from sim_bridge.common.notes import Notes
from sim_bridge.common.settings import RobotSettings
from sim_bridge.description.robot import Description
from sim_bridge.model.assets import Assets
from sim_bridge.model.collisions import Solid, add_collisions
from sim_bridge.model.compiler import compile_spec
from sim_bridge.model.contacts import exclude_masked, exclude_overlapping
from sim_bridge.model.fingers import fit_pads
from sim_bridge.model.gains import ServoDesign, design_servos
from sim_bridge.model.inertia import set_inertias
from sim_bridge.model.labels import mark_label
from sim_bridge.model.loops import close_loops, pin
from sim_bridge.model.names import body_name
from sim_bridge.model.shapes import SEEN_GROUP
from sim_bridge.model.skeleton import build_skeleton, held_roots, keep_awake, start_positions, zero_poses
from sim_bridge.model.surfaces import mark_surfaces
from sim_bridge.model.tyres import fit_tyre, let_skids_slide
from sim_bridge.model.visuals import add_visuals
from sim_bridge.model.wheel_faults import note_wheel_faults
from sim_bridge.model.wheels import Wheel, find_wheels


@dataclass(frozen=True)
class Blueprint:
    """`spec` has the root link R at the origin, and no actuators: those are named for the instance, in the world.

    A fixed root is a mocap body. Moving it then changes only MjData, which sensors can copy.
    """

    spec: mujoco.MjSpec
    fixed: bool
    mass: float
    X_WR: Pose
    """Where its settings, or else its file, start it."""
    roots: dict[str, Pose]
    """The bodies under MuJoCo's world, R's first, each with its pose in R's frame at the start."""
    start: dict[str, float]
    """By the name of MuJoCo's joint."""
    servos: dict[str, ServoDesign]
    wheel_radii: dict[str, float]
    self_colliding: frozenset[str]
    """The bodies that collide with the robot's others."""


def build_blueprint(description: Description, settings: RobotSettings, notes: Notes) -> Blueprint:
    links, held = description.links, held_roots(description, settings.fixed)
    fixed = description.root in held
    spec = build_skeleton(description, settings.joints, held)
    bodies = {name: spec.body(body_name(name)) for name in links}
    still = {name for name in links if description.anchor(name)[0] in held}
    X_RL = zero_poses(description)
    X_WR = _start_of_model(description, settings) @ description.X_MR
    assets, solids = Assets(spec), {}
    for name, link in links.items():
        up_L = X_WR.rotation[2] @ X_RL[name].rotation if name in still else None
        decompose = not {name, "*"}.isdisjoint(settings.decompose)
        solids[name] = add_collisions(bodies[name], Pose(), link, assets, notes, up_L=up_L, decompose=decompose)
    if not (fixed or any(solids.values())) and any(link.has_gravity for link in links.values()):
        notes.add("info", description.place, "it has no <collision>, so it falls through the floor unless it is fixed.")
    set_inertias(spec, description, held, notes)

    start = start_positions(description, notes)
    self_colliding = frozenset(
        body_name(name) for name in links if settings.self_collision or links[name].self_collides
    )
    mass, wheels, servos = _measure(spec, description, settings, start, notes, fixed=fixed, touching=self_colliding)
    exclude_masked(spec, self_colliding)
    roots = {body_name(name): X_RL[name] for name in (description.root, *description.free_links)}
    for name, link in links.items():
        if link.is_kinematic and name not in still:
            roots[pin(spec, name, X_RL[name])] = X_RL[name]
        mark_surfaces(spec, link, _with_tyre(bodies[name], solids[name]))
        if add_visuals(bodies[name], Pose(), link, assets, notes, is_still=name in still):
            for solid in solids[name]:
                solid.geom.group = SEEN_GROUP
                mark_label(solid.geom, link.label)
    for name in held:
        bodies[name].mocap = True
    keep_awake(spec.worldbody)
    return Blueprint(
        spec=spec,
        fixed=fixed,
        mass=mass,
        X_WR=X_WR,
        roots=roots,
        start=start,
        servos=servos,
        wheel_radii={wheel.joint.name: wheel.radius for wheel in wheels},
        self_colliding=self_colliding,
    )


def _start_of_model(description: Description, settings: RobotSettings) -> Pose:
    """A position that the user gives replaces the file's whole pose, and an orientation alone only that."""
    wanted = Pose.from_rpy(settings.xyz or (0, 0, 0), settings.rpy)
    if settings.xyz is not None or description.X_WM is None:
        return wanted
    return Pose(description.X_WM.position, (wanted if any(settings.rpy) else description.X_WM).rotation)


def _with_tyre(body: mujoco.MjsBody, solids: list[Solid]) -> list[Solid]:
    """Call it before the body has visuals. A tyre's geoms have the surface of the first shape that they replace."""
    replaced = [solid.shape for solid in solids if not solid.geom.contype][:1]
    return [*solids, *(Solid(geom, shape) for shape in replaced for geom in body.geoms[len(solids) :])]


def _measure(
    spec: mujoco.MjSpec,
    description: Description,
    settings: RobotSettings,
    start: dict[str, float],
    notes: Notes,
    *,
    fixed: bool,
    touching: frozenset[str],
) -> tuple[float, list[Wheel], dict[str, ServoDesign]]:
    """Compiles the robot alone, before it has the visual meshes that take longest, and adds what follows from that.

    Returns its mass, its wheels and its servos. A rigid thing whose file gives its mass needs no compiling.
    """
    if description.is_rigid and not any(geom.density for geom in spec.geoms):
        return sum(body.mass for body in spec.bodies), [], {}
    model = compile_spec(spec, description.place)
    data = mujoco.MjData(model)
    geoms = sorted(spec.geoms, key=lambda geom: geom.id)
    if description.loops:
        mujoco.mj_kinematics(model, data)
        close_loops(spec, description, model, data)
    for name, position in start.items():
        data.joint(name).qpos[0] = position
    mujoco.mj_kinematics(model, data)
    mujoco.mj_comPos(model, data)
    mujoco.mj_makeM(model, data)
    if touching:
        mujoco.mj_collision(model, data)
        exclude_overlapping(spec, model, data, description)

    is_mobile = not fixed or bool(description.free_links)
    is_mobile |= any(joint.type == "floating" for joint in description.joints.values())
    wheels = find_wheels(description, model, data) if is_mobile else []
    if is_mobile:
        note_wheel_faults(description, model, data, wheels, notes)
    if wheels:
        let_skids_slide(geoms, description, model, data, wheels, notes)
    for wheel in wheels:
        fit_tyre(geoms, description, model, data, wheel, notes)
    servos = design_servos(description, settings, model, data, wheels, notes)
    for design in servos.values():
        if design.is_finger:
            fit_pads(spec, description, design.joint)
        if not 0 < design.inertia < math.inf:
            raise design.joint.place.error(
                f"what joint '{design.joint.name}' moves is lost in rounding: the robot's masses or lengths differ "
                "too much. Check their units."
            )
    return float(np.sum(model.body_mass)), wheels, servos
