"""The piece of a mesh that has one material."""

from dataclasses import dataclass, replace

import numpy as np

Rgba = tuple[float, float, float, float]

_LEAST_AREA_M2 = 1e-12


@dataclass(frozen=True)
class MeshPart:
    """Triangles that share a material."""

    vertices: np.ndarray
    """float32 (n, 3), metres."""
    faces: np.ndarray
    """int32 (m, 3), counter-clockwise seen from outside."""
    normals: np.ndarray
    """float32 (n, 3), unit length: the file's, else smooth with sharp creases kept."""
    uv: np.ndarray | None
    """float32 (n, 2) as MuJoCo has it, with (0, 0) at the image's top left. None where the file has none."""
    rgba: Rgba | None
    """None where the file gives no colour. It multiplies the texture."""
    texture: np.ndarray | None
    """uint8 (h, w, 3), top row first. It has a fourth channel where its material takes alpha from it."""
    texture_key: str | None = None
    """Equal textures have the same, also in different files."""

    def scaled(self, scale: tuple[float, float, float]) -> "MeshPart":
        """The part stretched along its axes. A mirror image still faces outward."""
        linear = np.diag(np.asarray(scale, dtype=float))
        return replace(
            self,
            vertices=(self.vertices * linear.diagonal()).astype(np.float32),
            faces=np.ascontiguousarray(self.faces[:, ::-1]) if mirrors(linear) else self.faces,
            normals=unit_normals(transform_normals(self.normals, linear)).astype(np.float32),
        )

    def texel_m(self) -> float:
        """The mean side of a texel on the surface. 0 where the coordinates span no area."""
        assert self.texture is not None
        assert self.uv is not None
        sides = self.uv[self.faces[:, 1:]] - self.uv[self.faces[:, :1]]
        texels = np.abs(np.linalg.det(sides)).sum() / 2 * self.texture.shape[0] * self.texture.shape[1]
        area = np.linalg.norm(area_vectors(self.vertices[self.faces]), axis=1).sum()
        return float(np.sqrt(area / texels)) if texels else 0.0

    def has_area(self) -> bool:
        """False where all the triangles are lines or points."""
        return bool(np.linalg.norm(area_vectors(self.vertices[self.faces]), axis=1).sum() > _LEAST_AREA_M2)


def mirrors(linear: np.ndarray) -> bool:
    """Whether the 3x3 map turns a surface inside out."""
    return bool(np.linalg.det(linear) < 0)


def transform_normals(normals: np.ndarray, linear: np.ndarray) -> np.ndarray:
    """The outward directions (..., 3), of any length, after a 3x3 map that may stretch, mirror or flatten."""
    cofactors = np.cross(linear[[1, 2, 0]], linear[[2, 0, 1]])
    return normals @ (-cofactors if mirrors(linear) else cofactors).T


def unit_normals(directions: np.ndarray) -> np.ndarray:
    """Directions (..., 3) at length 1. One that has no length becomes +Z."""
    lengths = np.linalg.norm(directions, axis=-1, keepdims=True)
    return np.where(lengths > 0, directions / np.where(lengths > 0, lengths, 1), (0.0, 0.0, 1.0))


def area_vectors(triangles: np.ndarray) -> np.ndarray:
    """For triangles (m, 3, 3), each one's normal times its area."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2
