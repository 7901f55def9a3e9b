"""Small SDFormat models, and the messages of their devices without a node."""

import numpy as np
from support.urdf import tags, words

from sim_bridge.common.topics import role_of
from sim_bridge.plugin import Measurement, Template


def write_model(folder, *parts, name="bot"):
    path = folder / f"{name}.sdf"
    path.write_text(f'<sdf version="1.9"><model name="{name}">\n' + "\n".join(parts) + "\n</model></sdf>")
    return path


def sdf_link(name, *inside, pose=(0, 0, 0, 0, 0, 0)):
    return f'<link name="{name}"><pose>{words(pose)}</pose>{"".join(inside)}</link>'


def sdf_joint(name, kind, parent, child, *inside):
    return (
        f'<joint name="{name}" type="{kind}"><parent>{parent}</parent><child>{child}</child>{"".join(inside)}</joint>'
    )


def ball(name, xyz, radius=0.1):
    shape = f"<geometry><sphere><radius>{radius}</radius></sphere></geometry>"
    return f'<collision name="{name}"><pose>{words(xyz)} 0 0 0</pose>{shape}</collision>'


def sensor(kind, inside="", name="eye", **values):
    return f'<sensor name="{name}" type="{kind}">{tags(**{"update_rate": 50} | values)}{inside}</sensor>'


def system(name, inside="", **values):
    """Such as `pose-publisher`, or Classic's `libgazebo_ros_p3d.so`."""
    filename = name if name.endswith(".so") else f"gz-sim-{name}-system"
    return f'<plugin name="driver" filename="{filename}">{tags(**values)}{inside}</plugin>'


def topics_of(robot):
    """Those of its devices, by name."""
    return {topic.name: topic for device in robot._owner.devices for topic in device.topics.values()}


def fields_on(robot, name):
    """What the message on that topic would hold now."""
    device, role = next(
        (device, role_of(key))
        for device in robot._owner.devices
        for key, topic in device.topics.items()
        if topic.name == name
    )
    if role in device._state_outlets:
        content, given = device._state_outlets[role].content, ()
    else:
        content, given = device._sample_outlets[role], (Measurement(device, device._newest_sample()),)
    if isinstance(content, Template):
        return content.fields(np.array(content.numbers(*given), float))
    return content(*(each.reading(ideal=role.startswith("truth")) for each in given))
