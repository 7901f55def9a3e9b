"""Gives each body the file's mass and inertia, repaired where physics could not use them."""

import mujoco
import numpy as np

from sim_bridge.common.frames import Array, wxyz_from_rotation
from sim_bridge.common.notes import Notes
from sim_bridge.description.geometry import Box, Cylinder, Sphere
from sim_bridge.description.links import Inertial, Link
from sim_bridge.description.robot import Description
from sim_bridge.model.names import body_name

DENSITY_KG_M3 = 1000.0
TOKEN_MASS_KG = 1e-3
_TOKEN_MOMENT = 1e-6
_NO_MASS_KG = 1e-12
_NO_MOMENT = 1e-14
_DEFAULT_RADIUS_M = 0.01


def set_inertias(spec: mujoco.MjSpec, description: Description, held: list[str], notes: Notes) -> None:
    """Call it once the bodies have their collision shapes, and before they have visuals. `held` roots do not move."""
    rigid: dict[str, list[Link]] = {}
    for link in description.links.values():
        rigid.setdefault(description.anchor(link.name)[0], []).append(link)

    for anchor, links in rigid.items():
        massive = [(link, link.inertial) for link in links if link.inertial and link.inertial.mass > _NO_MASS_KG]
        for link, inertial in massive:
            _set_from_file(spec.body(body_name(link.name)), link, inertial, notes)
        if massive or anchor in held:
            continue
        solid = [link for link in links if spec.body(body_name(link.name)).geoms]
        for link in solid:
            for geom in spec.body(body_name(link.name)).geoms:
                geom.density = DENSITY_KG_M3
            text = (
                f"link '{link.name}' moves but has no mass; it takes its collision shapes' at {DENSITY_KG_M3:g} kg/m³."
            )
            notes.add("repair", link.place, text)
        if not solid:
            body = spec.body(body_name(anchor))
            body.explicitinertial, body.mass, body.inertia, body.ipos = (
                True,
                TOKEN_MASS_KG,
                [_TOKEN_MOMENT] * 3,
                [0] * 3,
            )
            text = f"link '{anchor}' moves but has no mass and no collision; it gets a token {TOKEN_MASS_KG:g} kg."
            notes.add("repair", links[0].place, text)


def _set_from_file(body: mujoco.MjsBody, link: Link, inertial: Inertial, notes: Notes) -> None:
    moments, axes = np.linalg.eigh(inertial.inertia)
    axes[:, 0] *= np.sign(np.linalg.det(axes))
    if moments[2] <= _NO_MOMENT:
        repaired = np.full(3, max(0.4 * inertial.mass * _radius(link) ** 2, _NO_MOMENT))
        notes.add(
            "repair", link.place, f"link '{link.name}' has mass but no inertia; it gets that of a ball of its size."
        )
    else:
        repaired = _nearest_possible(moments)
        if not np.allclose(repaired, moments, rtol=1e-6, atol=0):
            before, after = (" ".join(f"{moment:.3g}" for moment in each) for each in (moments, repaired))
            text = f"no body has the principal inertias of link '{link.name}' ({before}); they become {after}."
            notes.add("repair", link.place, text)
    body.explicitinertial, body.mass, body.ipos = True, inertial.mass, inertial.centre
    body.inertia, body.iquat = repaired, wxyz_from_rotation(axes)


def _nearest_possible(ascending: Array) -> Array:
    """The nearest moments that are positive, and of which the two smaller add up to at least the largest."""
    moments = np.maximum(ascending, max(1e-6 * ascending[2], _NO_MOMENT))
    excess = moments[2] * (1 + 1e-9) - moments[0] - moments[1]
    return moments + max(excess, 0) / 3 * np.array([1, 1, -1])


def _radius(link: Link) -> float:
    """Half the mean extent of the link's largest primitive shape."""
    radii = []
    for shape in link.collisions or link.visuals:
        if isinstance(shape.geometry, Box):
            radii.append(sum(shape.geometry.size) / 6)
        elif isinstance(shape.geometry, Sphere | Cylinder):
            radii.append(shape.geometry.radius)
    return max(radii, default=0) or _DEFAULT_RADIUS_M
