"""Masses and frictions that are changed in a compiled model. Servos keep the gains that the file's masses gave them."""

from collections.abc import Mapping
from weakref import WeakKeyDictionary

import mujoco
import numpy as np

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.settings import Friction, Mass
from sim_bridge.common.validation import Settings
from sim_bridge.model.contacts import WORLD_PRIORITY, friction_fields
from sim_bridge.model.scenery import owners
from sim_bridge.physics import sleep
from sim_bridge.physics.pads import PAD_LEVER_M, PAD_PRIORITY
from sim_bridge.physics.surfaces import MARK
from sim_bridge.plugin import Scene

_MASS_FIELDS = ("body_mass", "body_inertia")
_FRICTION_FIELDS = ("geom_friction", "geom_condim", "geom_priority")
_DERIVED_FIELDS = (
    *("body_subtreemass", "body_invweight0", "dof_invweight0", "dof_M0", "dof_length"),
    *("tendon_invweight0", "actuator_acc0", "flexedge_invweight0", "cam_poscom0", "light_poscom0"),
)
ALTERED_FIELDS = (*_MASS_FIELDS, *_FRICTION_FIELDS, *_DERIVED_FIELDS)
"""All the arrays of a model that `Alterations.apply` changes."""


class Alteration(Settings):
    """Of one body. What is None is as its file has it."""

    mass: Mass | None = None
    friction: Friction | None = None


class Alterations:
    """What a model becomes depends only on those in force, and not on those before them."""

    def __init__(self, *, mixes_as_gazebo: bool) -> None:
        self.by_body: Mapping[str, Alteration] = {}
        """By its name. It is replaced, and never changed."""
        self._mixes_as_gazebo = mixes_as_gazebo
        self._compiled: WeakKeyDictionary[Scene, dict[str, np.ndarray]] = WeakKeyDictionary()

    def add(self, scene: Scene, body: int, change: Alteration) -> None:
        """Call `check` first."""
        name = scene.model.body(body).name
        merged = self.by_body.get(name, change).model_copy(update=change.model_dump(exclude_none=True))
        self.by_body = {**self.by_body, name: merged}
        self.apply(scene)

    def added_mass(self, scene: Scene, roots: list[int]) -> float:
        """The kilograms that these trees of bodies have gained."""
        model = scene.model
        gains = (
            model.body_mass - self._compiled[scene]["body_mass"] if scene in self._compiled else np.zeros(model.nbody)
        )
        return float(gains[np.isin(model.body_rootid, roots)].sum())

    def apply(self, scene: Scene) -> None:
        """Passes over the bodies that the scene lacks."""
        model = scene.model
        if scene not in self._compiled:
            if not self.by_body:
                return
            self._compiled[scene] = {name: getattr(model, name).copy() for name in (*_MASS_FIELDS, *_FRICTION_FIELDS)}
        masses = model.body_mass.copy()
        for name, values in self._compiled[scene].items():
            getattr(model, name)[...] = values
        for name, change in self.by_body.items():
            body = mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_BODY, name)
            if body >= 0 and change.mass is not None:
                model.body_inertia[body] = model.body_inertia[body] / (model.body_mass[body] or 1) * change.mass
                model.body_mass[body] = change.mass
            if body >= 0 and change.friction is not None:
                self._set_friction(model, _solids(model, body), change.friction)
        if (masses != model.body_mass).any():
            _derive(scene)
        if sleep.has_crowd(model):
            sleep.put_back(model, scene.data, np.full(model.ntree, sleep.WIDE_AWAKE))
        scene.invalidate()

    def _set_friction(self, model: mujoco.MjModel, geoms: np.ndarray, friction: float) -> None:
        """As if the file had it. Pads stay pads, and a geom that its world ranks above all links stays there."""
        coefficient, condim, priority = friction_fields(friction)
        ranks = model.geom_priority[geoms]
        keeps_form = (condim > 1) & (model.geom_condim[geoms] > condim)
        is_pad = keeps_form & (ranks == PAD_PRIORITY)
        priority = int(condim == 1) if self._mixes_as_gazebo else priority
        model.geom_friction[geoms, 0] = coefficient
        model.geom_friction[geoms[is_pad], 1] = coefficient * PAD_LEVER_M
        model.geom_condim[geoms[~keeps_form]] = condim
        model.geom_priority[geoms[~is_pad & (ranks <= WORLD_PRIORITY)]] = priority


def friction_of(model: mujoco.MjModel, body: int) -> float:
    """The highest of its collision shapes', or 0 if it has none."""
    geoms = _solids(model, body)
    return float(np.max(model.geom_friction[geoms, 0] * (model.geom_condim[geoms] > 1), initial=0.0))


def check(model: mujoco.MjModel, body: int, change: Alteration) -> None:
    """Raises SimBridgeError where it would have no effect, or only some."""
    name = model.body(body).name
    if change.mass is not None and not model.body_weldid[body] and model.body_mocapid[model.body_rootid[body]] < 0:
        raise SimBridgeError(f"'{name}' is part of the scenery, which has no mass to set.")
    if change.friction is None:
        return
    if not (geoms := _solids(model, body)).size:
        raise SimBridgeError(f"'{name}' has no collision shape of its own, so it has no friction to set.")
    marks = (model.tuple(index) for index in range(model.ntuple) if MARK in model.tuple(index).name)
    if any(np.isin(mark.objid[1:], geoms).any() and model.numeric(mark.name).data[-3:].any() for mark in marks):
        raise SimBridgeError(f"The friction of '{name}' differs by direction. Change it in its file.")


def _solids(model: mujoco.MjModel, body: int) -> np.ndarray:
    return np.flatnonzero((owners(model) == body) & ((model.geom_contype | model.geom_conaffinity) != 0))


def _derive(scene: Scene) -> None:
    """`mj_setConst` would also move the welds of grippers, and stop reading the contacts' own velocities."""
    model = scene.model
    welds, reads_velocities = model.eq_data.copy(), model.flg_surfacevel
    with scene.renderer.posed(None) as scratch:
        mujoco.mj_setConst(model, scratch)
    model.eq_data[...], model.flg_surfacevel = welds, reads_velocities
