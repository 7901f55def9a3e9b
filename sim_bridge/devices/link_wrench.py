"""The `<persistent>` wrenches of Gazebo's ApplyLinkWrench."""

from collections.abc import Iterator

from sim_bridge.plugin import (
    Device,
    DeviceTag,
    Mount,
    Record,
    RobotContext,
    Settings,
    StepKernel,
    Vector,
    add_force,
    add_wrench,
    three,
    vector,
)


class WrenchSettings(Settings):
    force: Vector
    torque: Vector


def _push(physics: Record, wrench: Record) -> None:
    add_force(physics, wrench.body, three(wrench.force, 0), vector(physics.xpos, wrench.body))
    add_wrench(physics, wrench.body, (0.0, 0.0, 0.0), three(wrench.torque, 0))


_KERNEL = StepKernel(constants=[("body", "i8"), ("force", "f8", 3), ("torque", "f8", 3)], force=_push)


class PersistentWrench(Device):
    """In the world's axes, at the link's origin."""

    kind = "persistent_wrench"
    Settings = WrenchSettings
    has_isaac_tag = False

    @classmethod
    def from_surroundings(cls, robot: RobotContext) -> Iterator[DeviceTag]:
        for push in robot.surroundings.pushes:
            if links := robot.links_of(push.target):
                canonical, _ = robot.description.model_frame or (links[0], None)
                link = canonical if canonical in links else links[0]
                yield DeviceTag.implied(cls.kind, link, push.target.place, force=push.force, torque=push.torque)

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        record = self.add_kernel(_KERNEL)
        record["force"], record["torque"] = self.settings.force, self.settings.torque
