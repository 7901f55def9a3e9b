"""Each contact of a link, as `ros_gz_interfaces/Contacts` has them."""

from collections import defaultdict

import mujoco
import numpy as np

from sim_bridge.plugin import Array, Fields, Scene

MOST_CONTACTS = 32
SENSED = [0b1110111, 0, MOST_CONTACTS]
"""For MuJoCo's contact sensor: unsorted rows of found, force, torque, position, normal and tangent."""
_COLLISION = 5
"""Among the types of Entity."""


def contacts_fields(scene: Scene, geoms: np.ndarray, sensed: Array, names: dict[int, str]) -> Fields | None:
    """None while those geoms touch nothing. All is in the world's frame, and normals point into the sensor's link.

    The forces are those of the last step, from the rows of `sensed`. `names` has those of its own geoms.
    """
    contacts = scene.data.contact
    is_own = np.isin(contacts.geom, geoms)
    pairs: dict[tuple[int, int], list[int]] = defaultdict(list)
    for index in np.flatnonzero(is_own.any(axis=1) & (contacts.exclude == 0)).tolist():
        side = int(not is_own[index, 0])
        pairs[int(contacts.geom[index, side]), int(contacts.geom[index, 1 - side])].append(index)
    rows = sensed.reshape(MOST_CONTACTS, -1)
    rows = rows[rows[:, 0] > 0]
    listed = [
        {
            "collision1": {"id": own, "name": names[own], "type": _COLLISION},
            "collision2": {"id": other, "name": _name(scene, other), "type": _COLLISION},
            "positions": contacts.pos[indices],
            "normals": contacts.frame[indices, :3] * np.where(is_own[indices, :1], -1, 1),
            "depths": -contacts.dist[indices],
            "wrenches": [_wrenches(rows, position) for position in contacts.pos[indices]],
        }
        for (own, other), indices in pairs.items()
    ]
    return {"contacts": listed} if listed else None


def _name(scene: Scene, geom: int) -> str:
    body = scene.model.body(int(scene.owner_of(geom))).name
    return "::".join(
        filter(None, [*body.split("/", 1), mujoco.mj_id2name(scene.model, mujoco.mjtObj.mjOBJ_GEOM, geom)])
    )


def _wrenches(rows: Array, position_W: Array) -> Fields:
    """On each of the two bodies, from the sensed contact that is nearest."""
    if not len(rows):
        return {}
    row = rows[np.argmin(np.linalg.norm(rows[:, 7:10] - position_W, axis=1))]
    normal_W, tangent_W = row[10:13], row[13:16]
    on_other_W = row[1:7].reshape(2, 3) @ np.array([normal_W, tangent_W, np.cross(normal_W, tangent_W)])
    return {"body_1_wrench": -on_other_W, "body_2_wrench": on_other_W}
