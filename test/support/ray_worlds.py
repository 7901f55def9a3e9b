"""Random worlds of every shape, and MuJoCo's own ray casting as the reference for them."""

import math

import mujoco
import numpy as np
from scipy.spatial.transform import Rotation

from sim_bridge.render.raycast import Poses, RayCaster

PRIMITIVES = ("sphere", "capsule", "ellipsoid", "cylinder", "box")
SHAPES = (*PRIMITIVES, "mesh", "hfield", "plane")
TOLERANCE = 1e-3  # metres
GRAZE = 1e-4  # metres: a ray that passes this near an edge may report what is on either side of it
OPTICAL = np.array([[0.0, 0.0, 1.0], [-1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])  # a camera that looks along +x, with +z up


class World:
    """A compiled model with its RayCaster."""

    def __init__(self, source):
        self.model = mujoco.MjModel.from_xml_string(source) if isinstance(source, str) else source.compile()
        self.data = mujoco.MjData(self.model)
        mujoco.mj_forward(self.model, self.data)
        self.scene, self.poses = RayCaster(self.model), Poses.of(self.data)

    @classmethod
    def of(cls, body, assets="", top=""):
        return cls(f"<mujoco>{top}<asset>{assets}</asset><worldbody>{body}</worldbody></mujoco>")

    def scan(self, pattern, origins=(0, 0, 0), rotations=None, **options):
        rotations = np.reshape(np.eye(3) if rotations is None else rotations, (-1, 3, 3))
        options = {"near": 0.0, "far": math.inf, "seen": self.scene.visible} | options
        return self.scene.scan(self.poses, pattern, np.reshape(origins, (-1, 3)), rotations, **options)

    def render(self, lens, origin=(0, 0, 0), rotation=OPTICAL, **options):
        options = {"near": 0.0, "far": math.inf, "seen": self.scene.visible, "colour": True, "depth": True} | options
        return self.scene.render(self.poses, lens, origin, rotation, **options)

    def mj_rays(self, origins, directions):
        """mj_ray's t for each (..., 3) ray, against the geom groups 0 to 2; +inf for a miss."""
        origins, directions = np.broadcast_arrays(np.asarray(origins, float), np.asarray(directions, float))
        groups = np.array([1, 1, 1, 0, 0, 0], np.uint8)
        rays = zip(origins.reshape(-1, 3).copy(), directions.reshape(-1, 3).copy(), strict=True)
        t = np.array([mujoco.mj_ray(self.model, self.data, *ray, groups, True, -1, None) for ray in rays])
        return np.where(t < 0, np.inf, t).reshape(origins.shape[:-1])

    def assert_agrees(self, measured, origins, directions, *, least_hits=0.05, most_grazing=0.002):
        """Each value must be mj_ray's, or else lie among mj_ray's for the same ray moved aside by GRAZE."""
        origins, directions = np.broadcast_arrays(np.asarray(origins, float), directions)
        expected = self.mj_rays(origins, directions)
        assert measured.dtype == np.float32
        assert measured.shape == expected.shape
        assert np.isfinite(expected).mean() >= least_hits, "the world is too empty to test anything"
        differing = np.argwhere(~np.isclose(measured, expected, rtol=0, atol=TOLERANCE))
        assert len(differing) <= most_grazing * measured.size
        for ray in map(tuple, differing):
            beside = self.mj_rays(origins[ray] + GRAZE * np.vstack([np.eye(3), -np.eye(3)]), directions[ray])
            assert beside.min() - TOLERANCE <= measured[ray] <= beside.max() + TOLERANCE, (ray, expected[ray])

    def assert_scan_agrees(self, angles, pattern, origins, rotations, **options):
        """`angles` are the (rows, columns) elevations and azimuths that the pattern was made from."""
        ranges, _ = self.scan(pattern, origins, rotations)
        directions_W = (np.reshape(rotations, (-1, 3, 3)) @ directions_of(*angles)[..., np.newaxis])[..., 0]
        self.assert_agrees(ranges, origins, directions_W, **options)


def directions_of(elevations, azimuths):
    elevations, azimuths = np.broadcast_arrays(elevations, azimuths)
    level = np.cos(elevations)
    return np.stack([level * np.cos(azimuths), level * np.sin(azimuths), np.sin(elevations)], axis=-1)


def pixel_rays(lens, origin, rotation):
    """The origin and direction of each pixel's ray, scaled so that t is the depth."""
    u, v = np.meshgrid(np.arange(lens.width), np.arange(lens.height))
    aside = np.stack([(u - lens.cx) / lens.fx, (v - lens.cy) / lens.fy, np.zeros(u.shape)], axis=-1) @ rotation.T
    return (origin + aside, rotation[:, 2]) if lens.orthographic else (origin, aside + rotation[:, 2])


def random_rotation(random):
    return Rotation.from_quat(random.normal(size=4)).as_matrix()


def sweep(random, columns, *, metres=0.8, radians=0.6):
    """The origins and rotations of a sensor that moves and tumbles during a scan."""
    share = np.linspace(0.0, 1.0, columns)[:, np.newaxis]
    heading, axis, _ = random_rotation(random)
    origins = random.uniform(-0.3, 0.3, 3) + share * metres * heading
    return origins, Rotation.from_rotvec(share * radians * axis).as_matrix() @ random_rotation(random)


def lumpy_ring(random, around=24, across=10):
    """The vertices and faces of a closed, concave mesh, whose centre is not its origin."""
    a, b = np.meshgrid(np.arange(around) * math.tau / around, np.arange(across) * math.tau / across, indexing="ij")
    tube = random.uniform(0.25, 0.35, a.shape)
    radius = 0.7 + tube * np.cos(b)
    vertices = np.stack([radius * np.cos(a), radius * np.sin(a), tube * np.sin(b)], axis=-1) * random.uniform(0.6, 1, 3)
    here = np.arange(a.size).reshape(a.shape)
    quads = np.stack([here, np.roll(here, -1, 0), np.roll(here, (-1, -1), (0, 1)), np.roll(here, -1, 1)], axis=-1)
    return vertices.reshape(-1, 3) + random.uniform(-0.2, 0.2, 3), quads[..., [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def add_shape(spec, random, shape, position, *, scale=1.0):
    """Add a geom of random size and orientation. A plane faces the origin, since mj_ray sees only its front."""
    quaternion = random.normal(size=4)
    geom = spec.worldbody.add_geom(
        type=getattr(mujoco.mjtGeom, f"mjGEOM_{shape.upper()}"),
        pos=position,
        size=scale * random.uniform(0.1, 0.9, 3),
        rgba=(*random.uniform(0.1, 1.0, 3), 1.0),
        contype=0,
        conaffinity=0,
    )
    name = f"asset{len(spec.geoms)}"
    if shape == "mesh":
        vertices, faces = lumpy_ring(random, *random.integers(4, 30, 2))
        geom.meshname = spec.add_mesh(name=name, uservert=scale * vertices.ravel(), userface=faces.ravel()).name
    elif shape == "hfield":
        rows, columns = random.integers(2, 14, 2)
        heights, size = random.uniform(size=rows * columns), scale * random.uniform(0.2, 0.9, 4)
        geom.hfieldname = spec.add_hfield(name=name, nrow=rows, ncol=columns, size=size, userdata=heights).name
    elif shape == "plane":
        mujoco.mju_quatZ2Vec(quaternion, random_rotation(random)[0] * 0.3 - position / np.linalg.norm(position))
    geom.quat = quaternion
    return geom


def random_spec(random, shapes=SHAPES, *, count=48, distances=(3.0, 7.0), scale=1.0, centre=(0, 0, 0)):
    """Shapes all around a clearing. Many overlap."""
    spec = mujoco.MjSpec()
    for index in range(count):
        position = random_rotation(random)[0] * random.uniform(*distances)
        add_shape(spec, random, shapes[index % len(shapes)], position, scale=scale).pos = position + centre
    return spec
