"""What lidars and cameras can see of a world."""

from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from sim_bridge.device import Carrier
from sim_bridge.frames import Pose
from sim_bridge.model.names import scoped
from sim_bridge.raycast import Poses
from sim_bridge.sensors.sensor import Sample
from sim_bridge.stage import Stage


class View(NamedTuple):
    """The world at one sample. The masks are by geom: those that the sensor sees, and those of its robot."""

    configuration: np.ndarray
    poses: Poses
    X_WS: Pose
    seen: np.ndarray
    carried: np.ndarray


class Sight:
    """A sensor sees neither its own link, nor a shape of its robot that is fixed to it and encloses it."""

    def __init__(self, carrier: Carrier, link: str, site: str) -> None:
        self._carrier, self._link, self._site = carrier, link, scoped(carrier.name, site)
        self._masks: WeakKeyDictionary[Stage, tuple[np.ndarray, np.ndarray]] = WeakKeyDictionary()

    def view(self, sample: Sample) -> View:
        """For a sample whose values start with a configuration."""
        stage = sample.stage
        if stage not in self._masks:
            self._masks[stage] = self._find_masks(stage)
        with stage.posed(sample.values) as data:
            site = data.site(self._site)
            X_WS = Pose(site.xpos.copy(), site.xmat.reshape(3, 3).copy())
            return View(sample.values, Poses.of(data), X_WS, *self._masks[stage])

    def _find_masks(self, stage: Stage) -> tuple[np.ndarray, np.ndarray]:
        model, description = stage.model, self._carrier.description
        body, anchor = self._carrier.body_id(model, self._link), description.anchor(self._link)[0]
        rigid = [
            self._carrier.body_id(model, link) for link in description.links if description.anchor(link)[0] == anchor
        ]
        with stage.posed(None) as data:
            poses, origin_W = Poses.of(data), data.site(self._site).xpos.copy()
        seen = stage.scene.visible & (model.geom_bodyid != body)
        for geom in np.flatnonzero(seen & np.isin(model.geom_bodyid, rigid)).tolist():
            seen[geom] = not stage.scene.encloses(poses, geom, origin_W)
        return seen, model.body_rootid[model.geom_bodyid] == model.body_rootid[body]
