"""Small URDFs and MJCF worlds, put together from pieces of text. Numbers may be given as sequences."""

import itertools

import numpy as np

_NUMBERS = itertools.count()


def words(value):
    return value if isinstance(value, str) else " ".join(repr(number) for number in np.ravel(value).tolist())


def origin(xyz=(0, 0, 0), rpy=(0, 0, 0)):
    return f'<origin xyz="{words(xyz)}" rpy="{words(rpy)}"/>'


def box(size=(0.1, 0.1, 0.1)):
    return f'<box size="{words(size)}"/>'


def link(name, shape=None, *, mass=None, inertia=0.01, centre=(0, 0, 0), solid=True):
    """`shape`, such as `box()`, is at `centre`, as is the mass. `inertia` is one moment or three."""
    parts = []
    if mass:
        xx, yy, zz = np.broadcast_to(inertia, 3).tolist()
        tensor = f'<inertia ixx="{xx}" iyy="{yy}" izz="{zz}" ixy="0" ixz="0" iyz="0"/>'
        parts.append(f'<inertial>{origin(centre)}<mass value="{mass}"/>{tensor}</inertial>')
    roles = ("visual", "collision")[: 1 + solid] if shape else ()
    parts += [f"<{tag}>{origin(centre)}<geometry>{shape}</geometry></{tag}>" for tag in roles]
    return f'<link name="{name}">{"".join(parts)}</link>'


def joint(name, kind, parent, child, *, xyz=(0, 0, 0), rpy=(0, 0, 0), axis=(0, 0, 1), inside="", **limit):
    """Keywords such as `lower` and `effort` make a <limit>."""
    bounds = "<limit " + " ".join(f'{key}="{value}"' for key, value in limit.items()) + "/>" if limit else ""
    ends = f'<parent link="{parent}"/><child link="{child}"/>{origin(xyz, rpy)}'
    return f'<joint name="{name}" type="{kind}">{ends}<axis xyz="{words(axis)}"/>{bounds}{inside}</joint>'


def mount(child, parent, xyz=(0, 0, 0), rpy=(0, 0, 0)):
    """An empty link, fixed to its parent."""
    return link(child) + "\n" + joint(f"{child}_joint", "fixed", parent, child, xyz=xyz, rpy=rpy)


def control(initial=None, **interfaces):
    """A <ros2_control> block: `control(elbow="position effort")`. `initial` gives start positions by joint."""
    joints = []
    for name, commands in interfaces.items():
        start = f'<param name="initial_value">{initial[name]}</param>' if name in (initial or {}) else ""
        tags = "".join(f'<command_interface name="{command}"/>' for command in commands.split())
        tags += f'<state_interface name="position">{start}</state_interface>'
        joints.append(
            f'<joint name="{name}">{tags}<state_interface name="velocity"/><state_interface name="effort"/></joint>'
        )
    hardware = "<hardware><plugin>mock_components/GenericSystem</plugin></hardware>"
    return f'<ros2_control name="system" type="system">{hardware}{"".join(joints)}</ros2_control>'


def tags(**values):
    """Child elements, one to a line. A dict nests."""
    return "".join(
        f"\n<{key}>{tags(**each) if isinstance(each, dict) else words(each)}</{key}>" for key, each in values.items()
    )


def sensor(kind, on, **values):
    return f'<isaac><sensor name="{on}" type="{kind}">{tags(**values)}</sensor></isaac>'


def actuator(kind, on, **values):
    return f'<isaac><{kind} name="{on}">{tags(**values)}</{kind}></isaac>'


def write_robot(folder, *parts, name="robot"):
    """Each part starts on a line of its own, the first on line 2."""
    path = folder / f"{name}{next(_NUMBERS)}.urdf"
    path.write_text("\n".join([f'<robot name="{name}">', *parts, "</robot>"]), encoding="utf-8")
    return path


def write_world(folder, *parts, header=""):
    """`parts` go into <worldbody>, and `header` before it. There is no floor unless a part is one."""
    path = folder / f"world{next(_NUMBERS)}.xml"
    path.write_text(f"<mujoco>{header}<worldbody>{''.join(parts)}</worldbody></mujoco>", encoding="utf-8")
    return path


FLOOR = '<geom name="floor" type="plane" size="0 0 1"/>'
