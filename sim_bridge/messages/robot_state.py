"""The topics that every robot has: its joints' states, its true pose, and its description."""

import numpy as np

from sim_bridge.common.frames import Array, Pose, seven
from sim_bridge.control.joint_messages import StateReader
from sim_bridge.engine.instance import Instance
from sim_bridge.formats.urdf.publishing import published_urdf
from sim_bridge.messages.frame_tree import as_tf_shows
from sim_bridge.plugin import Fields, Template


def description_text(instance: Instance) -> str:
    """Its URDF, as RViz2 should draw it."""
    return published_urdf(as_tf_shows(instance))


def state_template(instance: Instance, role: str) -> Template:
    """For a role of `Instance.topics` that has a rate."""
    return _ground_truth(instance) if role == "ground_truth" else _joint_states(instance)


def _joint_states(instance: Instance) -> Template:
    reader, names = StateReader(instance), instance.joints

    def fields(values: Array) -> Fields:
        return {"name": names, **dict(zip(reader.interfaces, values.reshape(-1, len(names)), strict=True))}

    return Template(len(reader.interfaces) * len(names), fields, lambda: reader.read().ravel())


def _ground_truth(instance: Instance) -> Template:
    """The root link's pose in the world, and as Odometry defines it, its twist in its own frame."""

    def fields(values: Array) -> Fields:
        return {
            "header": {"frame_id": "world"},
            "child_frame_id": instance.frame(instance.description.root),
            "pose": {"pose": (values[:3], values[3:7])},
            "twist": {"twist": {"angular": values[7:10], "linear": values[10:]}},
        }

    def read() -> Array:
        pose = Pose.of_body(instance.scene.data, instance.root)
        return np.concatenate([seven(pose), instance.scene.twist(instance.root, local=True)])

    return Template(13, fields, read)
