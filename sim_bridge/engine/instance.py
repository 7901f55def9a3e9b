"""One robot or loose object in a world."""

from collections.abc import Container
from typing import Any, Literal

import mujoco

from sim_bridge.common import topics
from sim_bridge.common.frames import Pose
from sim_bridge.common.settings import JointSettings
from sim_bridge.common.topics import Topic
from sim_bridge.description.robot import Description
from sim_bridge.engine import equipment
from sim_bridge.engine.as_gazebo import LiveBridging
from sim_bridge.engine.bridging import Bridging
from sim_bridge.engine.servos import Servo
from sim_bridge.formats.source import Request
from sim_bridge.model.blueprint import Blueprint
from sim_bridge.model.names import scoped
from sim_bridge.model.skeleton import with_followers
from sim_bridge.physics.parts import Part
from sim_bridge.plugin import Device, Sensor
from sim_bridge.plugin.mount import RobotContext
from sim_bridge.plugin.scene import Scene


def is_object(description: Description) -> bool:
    """Whether it is a mere thing, with no moving joint and no device."""
    return not description.devices and description.is_rigid


class Instance:
    """Complete once built, and part of a world once bound."""

    scene: Scene

    def __init__(self, request: Request, context: RobotContext, blueprint: Blueprint, servos: dict[str, Servo]) -> None:
        self.request, self.settings, self.context, self.blueprint = request, request.settings, context, blueprint
        self.name, self.namespace, self.description = context.name, context.namespace, context.description
        self.notes = context.notes
        self.start = blueprint.X_WR
        """X_WR, of the root link."""
        self.joints = [name for name, joint in self.description.joints.items() if joint.is_scalar]
        self.overrides = {name: self.settings.joints.get(name, JointSettings()) for name in self.joints}
        self.servos = servos
        for name, servo in self.servos.items():
            servo.tune(self.overrides[name])
        self.limp_joints = _limp_joints(self.description, self.servos)
        self.devices = equipment.build_devices(context)
        self.bridging = (LiveBridging if context.as_gazebo else Bridging)(context, self.devices)
        has_manager = self.settings.controllers or self.description.manager.files
        self.control_sensors = equipment.control_sensors(context, self.devices) if has_manager else {}
        self.frames = equipment.distinct_frames(self.devices)
        self.host: Any = None
        """The controller manager's part of the loop, while one runs."""
        self.topics = self._own_topics()
        equipment.check_topics(self.all_topics(), self.devices)

    @property
    def tf_namespace(self) -> str:
        return self.context.tf_namespace

    @property
    def manager_node(self) -> str:
        """The full name of its controller manager."""
        return topics.join(self.manager_namespace, self.description.manager.name)

    @property
    def manager_namespace(self) -> str:
        """The one that its description asks for, inside its own."""
        own, asked = self.namespace, topics.join(self.description.manager.namespace).lstrip("/")
        return asked if f"{asked}/".startswith(f"{own}/") else topics.join(own, asked).lstrip("/")

    def frame(self, name: str) -> str:
        """A frame's name in TF."""
        return self.context.frame(name)

    @property
    def sensors(self) -> list[Sensor]:
        return [device for device in self.all_devices() if isinstance(device, Sensor)]

    def all_devices(self) -> list[Device]:
        """With the sensors that only ros2_control reads."""
        return list(dict.fromkeys([*self.devices, *self.control_sensors.values()]))

    def parts(self) -> list[Part]:
        """All that has a record in the loop."""
        of_devices = (part for device in self.all_devices() for part in device._parts)
        return [*self.servos.values(), *of_devices, *filter(None, [self.host])]

    def all_topics(self) -> list[Topic]:
        return [*self.topics.values(), *(topic for device in self.devices for topic in device.topics.values())]

    def bind(self, scene: Scene) -> None:
        self.scene, model = scene, scene.model
        self.roots = [model.body(scoped(self.name, name)).id for name in self.blueprint.roots]
        """The bodies that hang from nothing, the root link's first."""
        self.root = self.roots[0]
        link, self.X_BM = self.description.root, self.description.X_MR.inverse()
        if self.description.model_frame and not self.blueprint.fixed:
            link, self.X_BM = self.description.model_frame
        self.frame_body = self.body_id(link)
        """The body B that carries the model's own frame M. A URDF's M is its root link."""
        found = [model.joint(scoped(self.name, name)) for name in self.joints]
        self.qpos_of = {name: int(joint.qposadr[0]) for name, joint in zip(self.joints, found, strict=True)}
        self.dof_of = {name: int(joint.dofadr[0]) for name, joint in zip(self.joints, found, strict=True)}
        for servo in self.servos.values():
            servo.bind(scene)
        for device in self.all_devices():
            device._enter(scene)
        if self.host:
            self.host.bind(scene)

    def body_id(self, link: str) -> int:
        return self.context.body_id(self.scene.model, link)

    def override(self, name: str, settings: JointSettings) -> None:
        """Replaces a joint's overrides, now and in every later composition."""
        self.overrides[name] = settings
        damping, friction = self.description.joints[name].resistance(settings)
        model, dof, designed = self.scene.model, self.dof_of[name], self.blueprint.spec.joint(name)
        model.dof_damping[dof] = designed.damping[0] = damping
        model.dof_frictionloss[dof] = designed.frictionloss = friction
        if name in self.servos:
            self.servos[name].tune(settings)
            self.servos[name].bind(self.scene)

    def start_positions(self) -> dict[str, float]:
        """By the name of MuJoCo's joint. Gains and wheels were measured at the file's, whatever these are."""
        given = {name: each.initial for name, each in self.overrides.items() if each.initial is not None}
        return with_followers(self.description, self.blueprint.start | given) if given else self.blueprint.start

    def reset(self) -> None:
        """Gives a robot that has MuJoCo's default state its own start."""
        self.put_at(self.start)
        start = self.start_positions()
        for name, position in start.items():
            self.scene.data.joint(scoped(self.name, name)).qpos[0] = position
        for name, servo in self.servos.items():
            servo.hold(start[name])
        for device in self.all_devices():
            device._restart()

    def put_at(self, X_WR: Pose) -> None:
        """Puts the root link there, at rest, and those that hang from nothing where they start beside it."""
        for body, X_RB in zip(self.roots, self.blueprint.roots.values(), strict=True):
            place_root(self.scene, body, X_WR if body == self.root else X_WR @ X_RB)

    def _own_topics(self) -> dict[str, Topic]:
        own, place, owner = f"/{topics.token(self.name)}", self.description.place, f"robot '{self.name}'"
        description = topics.join(own if self.request.is_resident else self.namespace, "robot_description")
        found = {
            "description": Topic(description, "std_msgs/String", "publish", owner, place),
            "ground_truth": Topic(f"{own}/ground_truth", "nav_msgs/Odometry", "publish", owner, place, 50.0),
        }
        if self.context.as_gazebo:  # the usual names are the launch file's to use
            joints = Topic(f"{own}/ground_truth/joint_states", "sensor_msgs/JointState", "publish", owner, place, 100.0)
            return {"ground_truth": found["ground_truth"]} | ({"joint_states": joints} if self.joints else {})
        for role, parameter in (("joint_states", "joint_states_topic"), ("joint_command", "joint_commands_topic")):
            is_state = role == "joint_states"
            declared = (block.parameters.get(parameter) for block in self.description.control)
            names = dict.fromkeys([f"{own}/{role}", *(topics.join(self.namespace, x) for x in declared if x)])
            for index, name in enumerate(names if (self.joints if is_state else self.servos) else ()):
                direction: Literal["publish", "subscribe"] = "publish" if is_state else "subscribe"
                rate_hz = 100.0 if is_state else None
                found[f"{role}{index or ''}"] = Topic(name, "sensor_msgs/JointState", direction, owner, place, rate_hz)
        return found


def _limp_joints(description: Description, driven: Container[str]) -> list[str]:
    """The hinges that no motor turns, but for those that are free to spin: a wheel's, a roller's or a rotor's."""
    carrying = description.joints_beyond()
    return [
        joint.name
        for joint in description.joints.values()
        if joint.type in ("revolute", "continuous")
        and not (joint.name in driven or joint.mimic)
        and (joint.child in carrying or not joint.turns_freely)
    ]


def place_root(scene: Scene, body: int, X_WB: Pose) -> None:
    """Moves a mocap body, or one on a free joint, which then is at rest."""
    model, data = scene.model, scene.data
    if (mocap := model.body_mocapid[body]) >= 0:
        data.mocap_pos[mocap], data.mocap_quat[mocap] = X_WB.position, X_WB.wxyz
    else:
        joint = data.joint(model.body_jntadr[body])
        joint.qpos, joint.qvel = [*X_WB.position, *X_WB.wxyz], 0


def is_placeable(model: mujoco.MjModel, body: int) -> bool:
    """Whether `place_root` can move it."""
    is_free = model.body_jntnum[body] and model.jnt_type[model.body_jntadr[body]] == mujoco.mjtJoint.mjJNT_FREE
    return bool(is_free or model.body_mocapid[body] >= 0)
