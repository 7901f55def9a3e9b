"""A loose object of one primitive shape, as a URDF."""

import math
from typing import Annotated, Literal

from lxml import etree
from pydantic import BeforeValidator, Field, model_validator

from sim_bridge.common.settings import Friction, Mass
from sim_bridge.common.validation import SettingError, Settings, as_list, counted
from sim_bridge.formats.sdf.values import written

LINK = "body"
_DENSITY_KG_M3 = 1000.0
_MEASURES = {
    "box": ("x", "y", "z"),
    "sphere": ("radius",),
    "cylinder": ("radius", "length"),
    "capsule": ("radius", "length"),
}
_Length = Annotated[float, Field(ge=1e-4, le=1e4)]
_Share = Annotated[float, Field(ge=0, le=1)]


class ShapeSettings(Settings):
    """`size` has the numbers that URDF gives that shape. A cylinder and a capsule lie along z."""

    shape: Literal["box", "sphere", "cylinder", "capsule"]
    size: Annotated[tuple[_Length, ...], BeforeValidator(as_list)]
    mass: Mass | None = None
    friction: Friction = 1.0
    rgba: Annotated[tuple[_Share, ...], counted(3, 4)] = (0.9, 0.45, 0.1, 1.0)

    @model_validator(mode="after")
    def _size_fits_shape(self) -> "ShapeSettings":
        if len(self.size) != len(wanted := _MEASURES[self.shape]):
            raise SettingError("size", f"size is {self.size}: that of a {self.shape} is ({', '.join(wanted)})")
        return self


def shape_urdf(settings: ShapeSettings) -> str:
    """One solid link, with its frame at its centre."""
    volume, moments_per_kg = _solid(settings.shape, settings.size)
    mass = settings.mass or _DENSITY_KG_M3 * volume
    robot = etree.Element("robot", name=settings.shape)
    link = etree.SubElement(robot, "link", name=LINK)
    inertial = etree.SubElement(link, "inertial")
    etree.SubElement(inertial, "mass", value=repr(mass))
    moments = {f"i{axis}{axis}": repr(mass * each) for axis, each in zip("xyz", moments_per_kg, strict=True)}
    etree.SubElement(inertial, "inertia", moments)
    texts = [repr(each) for each in settings.size]
    measures = (
        {"size": " ".join(texts)}
        if settings.shape == "box"
        else dict(zip(_MEASURES[settings.shape], texts, strict=True))
    )
    for tag in ("visual", "collision"):
        geometry = etree.SubElement(etree.SubElement(link, tag), "geometry")
        etree.SubElement(geometry, settings.shape, measures)
    colour = etree.SubElement(link[-2], "material", name="colour")
    etree.SubElement(colour, "color", rgba=written((*settings.rgba, 1.0)[:4]))
    etree.SubElement(etree.SubElement(robot, "gazebo", reference=LINK), "mu1").text = repr(settings.friction)
    return etree.tostring(robot, encoding="unicode")


def _solid(shape: str, size: tuple[float, ...]) -> tuple[float, tuple[float, float, float]]:
    """Its volume, and its moments of inertia for each kilogram."""
    if shape == "box":
        x, y, z = size
        return x * y * z, ((y**2 + z**2) / 12, (x**2 + z**2) / 12, (x**2 + y**2) / 12)
    radius, length = (*size, 0.0)[:2]
    tube = math.pi * radius**2 * length
    ends = 0.0 if shape == "cylinder" else 4 / 3 * math.pi * radius**3
    ball = 0.4 * radius**2  # once, so that a sphere's three moments are equal to the bit
    along = tube * radius**2 / 2 + ends * ball
    across = tube * (radius**2 / 4 + length**2 / 12) + ends * (ball + length**2 / 4 + 3 * length * radius / 8)
    volume = tube + ends
    return volume, (across / volume, across / volume, along / volume)
