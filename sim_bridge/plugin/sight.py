"""What lidars and cameras can see of a world."""

from weakref import WeakKeyDictionary

import numpy as np

from sim_bridge.common.frames import Pose
from sim_bridge.plugin.scene import Scene
from sim_bridge.plugin.sensor import Sample, Sensor
from sim_bridge.render.posing import View
from sim_bridge.render.raycast import Poses


class Sight:
    """A sensor sees neither its own link, nor a shape of its robot that is fixed to it and encloses it."""

    def __init__(self, sensor: Sensor) -> None:
        """Of a sensor that has called `place`."""
        self._robot, self._link, self._site = sensor.robot, sensor.link, sensor.scoped()
        self._masks: WeakKeyDictionary[Scene, tuple[np.ndarray, np.ndarray]] = WeakKeyDictionary()

    def view(self, sample: Sample) -> View:
        """For a sample whose values start with `scene.configuration`. The scene's renderer takes the result."""
        scene = sample.scene
        if scene not in self._masks:
            self._masks[scene] = self._find_masks(scene)
        with scene.renderer.posed(sample.values) as data:
            site = data.site(self._site)
            X_WS = Pose(site.xpos.copy(), site.xmat.reshape(3, 3).copy())
            return View(sample.values, Poses.of(data), X_WS, *self._masks[scene])

    def _find_masks(self, scene: Scene) -> tuple[np.ndarray, np.ndarray]:
        model, description = scene.model, self._robot.description
        body, anchor = self._robot.body_id(model, self._link), description.anchor(self._link)[0]
        rigid = [
            self._robot.body_id(model, link) for link in description.links if description.anchor(link)[0] == anchor
        ]
        with scene.renderer.posed(None) as data:
            poses, origin_W = Poses.of(data), data.site(self._site).xpos.copy()
        seen = scene.renderer.caster.visible & (model.geom_bodyid != body)
        for geom in np.flatnonzero(seen & np.isin(model.geom_bodyid, rigid)).tolist():
            seen[geom] = not scene.renderer.caster.encloses(poses, geom, origin_W)
        roots = [self._robot.body_id(model, link) for link in (description.root, *description.free_links)]
        return seen, np.isin(model.body_rootid[model.geom_bodyid], roots)
