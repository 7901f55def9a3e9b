"""A URDF for a robot that was read from SDFormat, since ros2_control and RViz know no other format."""

import math

from lxml import etree

from sim_bridge.common.frames import Pose, rpy_from_rotation
from sim_bridge.description.geometry import Box, Cylinder, Ellipsoid, Mesh, Sphere
from sim_bridge.description.joints import Joint
from sim_bridge.description.links import Link, Shape
from sim_bridge.description.robot import Description
from sim_bridge.formats.sdf.values import written

_NO_LIMIT = 1e12


def write_urdf(description: Description) -> etree._Element:
    """It lacks loops, and the shapes that URDF has nothing like. A joint that URDF lacks is `floating`."""
    robot = etree.Element("robot", name=description.name)
    for link in description.links.values():
        _add_link(robot, link)
    for joint in description.joints.values():
        _add_joint(robot, joint)
    for name, X_RL in description.free_links.items():
        _connect(robot, f"{name}::free", "floating", description.root, name, X_RL)
    return robot


def _add_origin(parent: etree._Element, pose: Pose) -> None:
    etree.SubElement(parent, "origin", xyz=written(pose.position), rpy=written(rpy_from_rotation(pose.rotation)))


def _add_link(robot: etree._Element, link: Link) -> None:
    element = etree.SubElement(robot, "link", name=link.name)
    if link.inertial:
        inertial = etree.SubElement(element, "inertial")
        _add_origin(inertial, Pose(link.inertial.centre))
        etree.SubElement(inertial, "mass", value=written([link.inertial.mass]))
        moments = {f"i{'xyz'[i]}{'xyz'[j]}": link.inertial.inertia[i, j] for i in range(3) for j in range(i, 3)}
        etree.SubElement(inertial, "inertia", {key: written([value]) for key, value in moments.items()})
    for tag, shapes in (("visual", link.visuals), ("collision", link.collisions)):
        for shape in shapes:
            if form := _form(shape):
                added = etree.SubElement(element, tag)
                _add_origin(added, shape.pose)
                etree.SubElement(etree.SubElement(added, "geometry"), *form)
                if shape.material.rgba:
                    colour = written(shape.material.rgba)
                    etree.SubElement(etree.SubElement(added, "material", name=colour), "color", rgba=colour)


def _form(shape: Shape) -> tuple[str, dict[str, str]] | None:
    """A capsule and a cone become cylinders, and an ellipsoid the box around it."""
    match shape.geometry:
        case Box(size=size):
            return "box", {"size": written(size)}
        case Ellipsoid(radii=radii):
            return "box", {"size": written(2 * each for each in radii)}
        case Sphere(radius=radius):
            return "sphere", {"radius": written([radius])}
        case Cylinder(radius=radius, length=length):
            return "cylinder", {"radius": written([radius]), "length": written([length])}
        case Mesh(scale=scale) if shape.file:
            return "mesh", {"filename": str(shape.file.absolute()), "scale": written(scale)}
    return None


def _connect(robot: etree._Element, name: str, kind: str, parent: str, child: str, X_PC: Pose) -> etree._Element:
    element = etree.SubElement(robot, "joint", name=name, type=kind)
    etree.SubElement(element, "parent", link=parent)
    etree.SubElement(element, "child", link=child)
    _add_origin(element, X_PC)
    return element


def _add_joint(robot: etree._Element, joint: Joint) -> None:
    """A URDF's hinge passes through its child's origin. Where this one does not, an empty link comes between."""
    if not joint.is_scalar:
        kind = "fixed" if joint.type == "fixed" else "floating"
        _connect(robot, joint.name, kind, joint.parent, joint.child, joint.origin)
        return
    child, X_CH = joint.child, Pose()
    if joint.type != "prismatic" and abs(joint.frame.position).max() > 1e-9:
        child, X_CH = f"{joint.name}::hinge", Pose(joint.frame.position)
        etree.SubElement(robot, "link", name=child)
        _connect(robot, f"{joint.name}::offset", "fixed", child, joint.child, X_CH.inverse())
    kind = "prismatic" if joint.type == "prismatic" else "continuous" if math.isinf(joint.upper) else "revolute"
    element = _connect(robot, joint.name, kind, joint.parent, child, joint.origin @ X_CH)
    etree.SubElement(element, "axis", xyz=written(joint.axis))
    keys = ("effort", "velocity") if kind == "continuous" else ("lower", "upper", "effort", "velocity")
    limits = {key: written([max(-_NO_LIMIT, min(getattr(joint, key), _NO_LIMIT))]) for key in keys}
    etree.SubElement(element, "limit", limits)
    if mimic := joint.mimic:
        multiplier, offset = written([mimic.multiplier]), written([mimic.offset])
        etree.SubElement(element, "mimic", joint=mimic.joint, multiplier=multiplier, offset=offset)
