"""A world description's static models.

Each has a body of its name, which holds its visuals. Its collision geoms are in MuJoCo's world body, the only one
that a step searches without visiting each geom.
"""

from contextlib import suppress

import mujoco
import numpy as np

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.limits import MAX_SCENERY_TRIANGLES, MAX_SURFACE_TRIANGLES
from sim_bridge.common.notes import Notes
from sim_bridge.description.geometry import Mesh
from sim_bridge.description.world import WorldDescription
from sim_bridge.model.assets import Assets
from sim_bridge.model.collisions import Solid, add_collisions
from sim_bridge.model.contacts import mix_as_gazebo
from sim_bridge.model.lights import colour_as_gazebo, light_world
from sim_bridge.model.names import body_name
from sim_bridge.model.surfaces import mark_surfaces
from sim_bridge.model.visuals import add_visuals

_OWNERS = "sim_bridge/owners"
_CAPS = (MAX_SURFACE_TRIANGLES, 30_000, 20_000, 10_000, 5_000, 3_000, 2_000)
"""Few and fixed, so that a change to a world seldom makes its cached plates useless."""


def build_scenery(world: WorldDescription, notes: Notes, images: dict[str, np.ndarray]) -> mujoco.MjSpec:
    """`images` gets the pixels of the textures that are left blank."""
    spec = mujoco.MjSpec()
    spec.modelname, spec.compiler.degree = world.name, False
    option = spec.option
    option.gravity, option.timestep = world.gravity, world.timestep or option.timestep
    option.fricmix, option.solmix = mujoco.mjtFricMix.mjFRICMIX_MIN, mujoco.mjtSolMix.mjSOLMIX_SERIES
    option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP  # without it, each step poses every static geom anew
    spec.visual.global_.bvactive = False  # a step would clear a flag for each node of each mesh's tree
    light_world(spec, world)
    assets = Assets(spec, images)
    assets.most_triangles = _most_triangles(world, assets)
    up_W = -np.array(world.gravity) / np.linalg.norm(world.gravity) if any(world.gravity) else np.array([0.0, 0, 1])
    solids: list[Solid] = []
    owner_ids: list[int] = []
    for body_id, model in enumerate(world.scenery, start=1):
        R_WL = {link.name: model.X_WM.rotation @ X_ML.rotation for link, X_ML in model.links}
        for link, X_ML in model.links:
            up_L = up_W @ R_WL[link.name]
            added = add_collisions(spec.worldbody, model.X_WM @ X_ML, link, assets, notes, up_L=up_L, decompose=False)
            mark_surfaces(spec, link, added, R_WL=R_WL)
            solids += added
        owner_ids += [body_id] * (len(solids) - len(owner_ids))
    for model in world.scenery:  # only now: once a later body has geoms, adding one to the world body lists them all
        try:
            body = spec.worldbody.add_body(name=body_name(model.name), pos=model.X_WM.position, quat=model.X_WM.wxyz)
        except ValueError:
            raise model.place.error(f"there is already a model '{model.name}'. Rename one.") from None
        for link, X_ML in model.links:
            add_visuals(body, X_ML, link, assets, notes, is_still=True)
        for geom in body.geoms:
            colour_as_gazebo(geom)
    for solid in solids:
        mix_as_gazebo(solid.geom)
    if owner_ids:
        spec.add_numeric(name=_OWNERS, size=len(owner_ids), data=owner_ids)
    return spec


def _most_triangles(world: WorldDescription, assets: Assets) -> int:
    """The highest cap on each collision mesh at which all together keep within their budget, or else the lowest."""
    counts = []
    for shape in (each for model in world.scenery for link, _ in model.links for each in link.collisions):
        if isinstance(shape.geometry, Mesh) and shape.file:
            with suppress(SimBridgeError):  # building its geoms reports that, with its place
                counts.append(assets.mesh_file(shape.file, shape.geometry).triangles)
    return next((cap for cap in _CAPS if np.minimum(counts, cap).sum() <= MAX_SCENERY_TRIANGLES), _CAPS[-1])


def owners(model: mujoco.MjModel) -> np.ndarray:
    """The body that each geom belongs to: `geom_bodyid`, but with its static model's for each geom of scenery."""
    bodies = model.geom_bodyid.copy()
    if mujoco.mj_name2id(model, mujoco.mjtObj.mjOBJ_NUMERIC, _OWNERS) >= 0:
        listed = model.numeric(_OWNERS).data
        bodies[: len(listed)] = listed
    return np.asarray(bodies)
