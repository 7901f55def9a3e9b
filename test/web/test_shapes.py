"""What the browser is given to draw, against MuJoCo's rays and the cameras' pictures."""

import io

import mujoco
import numpy as np
import pytest
import trimesh
from PIL import Image
from support.urdf import write_world

from sim_bridge import Simulation
from sim_bridge.common.frames import Pose
from sim_bridge.web import shapes

ASSETS = """<asset>
<texture name="flat" type="2d" file="four.png"/><material name="flat" texture="flat" emission="1"/>
<texture name="cube" type="cube" file="four.png"/><material name="cube" texture="cube" emission="1"/>
<mesh name="wedge" vertex="0 0 0  1 0 0  0 1 0  0 0 1" texcoord="0 0  1 0  0 1  1 1" face="0 2 1  0 1 3  0 3 2  1 2 3"/>
<hfield name="hill" nrow="2" ncol="3" size="1 0.7 0.4 0.1" elevation="0 1 0.2  0.5 0 1"/>
</asset>"""
GEOMS = [
    'type="plane" size="0.8 0.6 1" material="flat"',
    'type="box" size="0.5 0.3 0.4" material="flat"',
    'type="box" size="0.5 0.3 0.4" material="cube"',
    'type="sphere" size="0.5" material="flat"',
    'type="ellipsoid" size="0.5 0.3 0.4" material="flat"',
    'type="cylinder" size="0.4 0.3" material="flat"',
    'type="capsule" size="0.3 0.4" material="flat"',
    'type="mesh" mesh="wedge" material="flat"',
    'type="hfield" hfield="hill" material="flat"',
]


@pytest.mark.parametrize("geom", GEOMS)
def test_shape_and_texture_lie_where_the_simulation_has_them(tmp_path, geom):
    quarters = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 0]]], np.uint8)
    Image.fromarray(quarters.repeat(64, 0).repeat(64, 1)).save(tmp_path / "four.png")
    sim = Simulation(write_world(tmp_path, f'<geom {geom} euler="20 -10 35"/>', header=ASSETS))
    model, data = sim.model, sim.data
    glb = shapes.to_glb(model, [(0, Pose(data.geom_xpos[0], data.geom_xmat[0].reshape(3, 3)))], is_still=False)
    (mesh,) = trimesh.load(io.BytesIO(glb), "glb", process=False).geometry.values()
    points, faces = trimesh.sample.sample_surface(mesh, 60, seed=0)
    normals = mesh.face_normals[faces]
    weights = trimesh.triangles.points_to_barycentric(mesh.triangles[faces], points)[..., np.newaxis]
    assert np.all(np.sum((mesh.vertex_normals[mesh.faces[faces]] * weights).sum(axis=1) * normals, axis=1) > 0.75)
    ranges = [
        mujoco.mj_ray(model, data, p + 0.05 * n, -n, None, 1, -1, None) for p, n in zip(points, normals, strict=True)
    ]
    assert ranges == pytest.approx([0.05] * 60, abs=0.006)

    uv = (mesh.visual.uv[mesh.faces[faces]] * weights).sum(axis=1) % 1
    ours = trimesh.visual.uv_to_color(uv, mesh.visual.material.baseColorTexture)[:, :3] > 127
    seen = [
        sim.render(eye=p + 0.05 * n, target=p, size=(101, 101))[50, 50] for p, n in zip(points, normals, strict=True)
    ]
    is_clear = np.all(np.abs(uv % 0.5 - 0.25) < 0.23, axis=1)  # of the borders between the colours
    assert is_clear.sum() > 30
    assert np.array_equal(ours[is_clear], np.array(seen)[is_clear] > 127)


def test_texture_keeps_its_holes(tmp_path):
    Image.fromarray(np.array([[[0, 255, 0, 255], [0, 255, 0, 0]]], np.uint8)).save(tmp_path / "leaf.png")
    assets = """<asset><texture name="leaf" type="2d" file="leaf.png" nchannel="4"/>
    <material name="leaf"><layer texture="leaf" role="rgba"/></material></asset>"""
    model = Simulation(write_world(tmp_path, '<geom type="plane" size="1 1 1" material="leaf"/>', header=assets)).model
    (mesh,) = trimesh.load(io.BytesIO(shapes.to_glb(model, [(0, Pose())], is_still=True)), "glb").geometry.values()
    material = mesh.visual.material
    assert (material.alphaMode, np.array(material.baseColorTexture)[0, :, 3].tolist()) == ("MASK", [255, 0])
