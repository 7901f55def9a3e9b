"""What all bases share: a twist as their command, and odometry."""

import dataclasses
from collections.abc import Sequence
from typing import Any

import numpy as np

from sim_bridge.devices.bases.settings import ClassicSettings, HarmonicSettings
from sim_bridge.devices.bases.speed_limits import CommonLimits
from sim_bridge.plugin import (
    Array,
    Commanded,
    Fields,
    Mount,
    Pose,
    StepKernel,
    Template,
    publish_odometry,
    xyzw_from_wxyz,
)

PLANAR = ("linear", "lateral", "angular")
NONHOLONOMIC = ("linear", "angular")


class Base(Commanded):
    """Its kernel has the fields of motion.py. Its link is the one that carries the model's frame M."""

    has_isaac_tag = False

    def __init__(
        self, mount: Mount, kernel: StepKernel, *, inputs: Sequence[str], knows_truth: bool, **arrays: Any
    ) -> None:
        """With `knows_truth`, its kernel's odometry is M's true pose."""
        description, link = mount.robot.description, mount.tag.link
        link, X_LM = (description.model_frame if link == description.root else None) or (link, Pose())
        mount = dataclasses.replace(mount, tag=dataclasses.replace(mount.tag, link=link))
        super().__init__(mount, kernel, inputs=inputs, **arrays)
        self._knows_truth = knows_truth
        self._odometry = self.record["odometry"]
        self.record["limits"] = -np.inf, np.inf
        self._X_LM = X_LM
        self.add_site(X_LM)

    def follow(self, twist: Any) -> None:
        """As in Gazebo, what the base cannot do of a `geometry_msgs/Twist` is passed over."""
        given = {"linear": twist.linear.x, "lateral": twist.linear.y, "angular": twist.angular.z}
        self.command(**{name: value for name, value in given.items() if name in self.inputs})

    def bind(self) -> None:
        self.record["site"] = self.scene.model.site(self.scoped()).id

    def reset(self) -> None:
        self._odometry[3:12] = np.eye(3).flat

    def teleported(self) -> None:
        if self._knows_truth:
            site = self.scene.data.site(int(self.record["site"]))
            self._odometry[:] = [*site.xpos, *site.xmat, *np.zeros(6)]

    def take_limits(self, settings: CommonLimits) -> None:
        self.record["limits"] = [settings.limits(motion) for motion in ("linear", "linear", "angular")]

    def serve_harmonic(self, settings: HarmonicSettings) -> None:
        """Takes its limits, and publishes its odometry."""
        self.take_limits(settings)
        canonical = self.link if "::" in self.link else f"{{model}}/{self.link}"
        publish_odometry(
            self,
            self._numbers,
            topic=settings.odom_topic,
            tf_topic=settings.tf_topic,
            frame=settings.frame_id,
            child_frame=settings.child_frame_id or canonical,
            rate_hz=self.rate(settings.odom_publish_frequency),
        )

    def serve_classic(self, settings: ClassicSettings, rate_hz: float, *, topic: str | None, has_tf: bool) -> None:
        """Publishes its odometry."""
        publish_odometry(
            self,
            self._numbers,
            topic=topic,
            tf_topic="tf" if has_tf else None,
            frame=settings.odometry_frame,
            child_frame=settings.robot_base_frame,
            rate_hz=self.rate(rate_hz),
            pose_variances=settings.variances,
            twist_variances=settings.variances,
            X_LC=self._X_LM,
        )

    def publish_links(self, pairs: Sequence[tuple[str, str]], rate_hz: float) -> None:
        """On `/tf`, each second link's pose in the first one's frame."""
        robot = self.robot

        def fields(numbers: Array) -> Fields:
            return {
                "transforms": [
                    {
                        "header": {"frame_id": robot.frame(parent)},
                        "child_frame_id": robot.frame(child),
                        "transform": (row[:3], row[3:]),
                    }
                    for (parent, child), row in zip(pairs, numbers.reshape(-1, 7), strict=True)
                ]
            }

        def pose(link: str) -> Pose:
            return Pose.of_body(self.scene.data, robot.body_id(self.scene.model, link))

        def numbers() -> Array:
            return np.concatenate([_seven(pose(parent).inverse() @ pose(child)) for parent, child in pairs])

        template = Template(7 * len(pairs), fields, numbers)
        self.publish_state("tf", "tf2_msgs/TFMessage", template, rate_hz=self.rate(rate_hz))

    def rate(self, given_hz: float) -> float:
        """At most one a step, which is also what 0 asks for."""
        step_hz = 1e9 / self.robot.step_ns
        return min(max(given_hz, 1e-3), step_hz) if given_hz > 0 else step_hz

    def note_defaults(self, *names: str) -> None:
        """Warns of each of these dimensions that the plugin leaves out."""
        for name in (each for each in names if each not in self.settings.model_fields_set):
            (metres,) = np.ravel(getattr(self.settings, name))
            self.note("warning", f"{self} has no <{name}>, so it assumes {metres:g} m, as Gazebo does.")

    def _numbers(self) -> Array:
        odometry = self._odometry
        return np.concatenate([_seven(Pose(odometry[:3], odometry[3:12])), odometry[12:]])


def _seven(pose: Pose) -> Array:
    return np.concatenate([pose.position, xyzw_from_wxyz(pose.wxyz)])
