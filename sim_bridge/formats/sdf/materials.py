"""What a `<visual>` looks like."""

import functools
import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.notes import Notes
from sim_bridge.common.packages import Packages
from sim_bridge.common.validation import Number, Positive, Settings
from sim_bridge.description.links import Material, Rgba, as_rgba
from sim_bridge.formats.elements import Element
from sim_bridge.formats.sdf.scripts import read_scripts, stock_colour
from sim_bridge.formats.sdf.values import Colour, given

_MAPS = ("material/pbr/metal/albedo_map", "material/pbr/specular/albedo_map", "geometry/heightmap/texture/diffuse")
_WHITE: Rgba = (1.0, 1.0, 1.0, 1.0)
_LEAST_MATTE = 0.1
"""Stands for the reflections of a pure metal, which are not drawn."""


class _Colours(Settings):
    diffuse: Colour | None = None
    ambient: Colour | None = None
    specular: Colour | None = None
    emissive: Colour | None = None


class _Visual(Settings):
    transparency: Number = 0
    cast_shadows: bool = True


class _Metal(Settings):
    metalness: Number = 0.5


class _Tiling(Settings):
    size: Positive = 10


class MaterialReader:
    def __init__(self, packages: Packages, notes: Notes) -> None:
        self._packages = packages
        self._notes = notes
        self._scripts = functools.cache(read_scripts)

    def read(self, visual: Element) -> Material:
        """As in Gazebo, a material that says anything replaces those of a mesh."""
        own = visual.leaves(_Visual) if visual.first("transparency", "cast_shadows") else _Visual()
        opacity = 1 - min(max(own.transparency, 0), 1)
        material, texture = Material(), None
        if element := visual.first("material"):
            rgba, texture = self._scripted(script) if (script := element.first("script")) else (None, None)
            material = _coloured(rgba, element.leaves(_Colours))
        if (image := visual.first(*_MAPS)) and given(visual, *_MAPS):
            try:
                texture = self._packages.resolve(image.text)
                material = replace(material, has_holes=image.tag == "albedo_map")
            except SimBridgeError as error:
                self._notes.add("warning", image.place, f"a texture is missing: {error}")
        if tiling := visual.first("geometry/heightmap/texture"):
            material = replace(material, tile_m=tiling.leaves(_Tiling).size)
        rgba = _WHITE if texture and not (material.rgba and any(material.rgba[:3])) else material.rgba
        if rgba and not material.emission and (metal := visual.first("material/pbr/metal")):
            material = replace(material, matte=_matte_share(metal))
        material = replace(material, casts_shadows=own.cast_shadows)
        return replace(material, rgba=rgba, texture=texture, covers_mesh=rgba is not None, opacity=opacity)

    def _scripted(self, element: Element) -> tuple[Rgba | None, Path | None]:
        if not (name := given(element, "name") or element.text):
            return None, None
        places: list[Path] = []
        for uri in element.all("uri"):
            with suppress(SimBridgeError):
                places.append(self._packages.resolve_model(uri.text or "__default__"))
        script = next((found for place in places if (found := self._scripts(place).get(name))), None)
        stock = stock_colour(name) if name.startswith("Gazebo/") else None
        if script is None:
            if stock is None:
                self._notes.add("warning", element.place, f"the material '{name}' is in none of its scripts.")
            return stock, None
        if not script.texture:
            return script.rgba, None
        folders = [place if place.is_dir() else place.parent for place in places]
        tried = (each / script.texture for folder in folders for each in (folder, folder.parent / "textures"))
        if not (texture := next(filter(os.path.isfile, tried), None)):
            self._notes.add("warning", element.place, f"the texture '{script.texture}' of '{name}' is missing.")
        return script.rgba if texture else stock or script.rgba, texture


def _matte_share(metal: Element) -> float:
    """Metal scatters no light. Where a map says which parts are metal, none is taken to be."""
    return 1.0 if given(metal, "metalness_map") else min(max(1 - metal.leaves(_Metal).metalness, _LEAST_MATTE), 1)


def _coloured(rgba: Rgba | None, colours: _Colours) -> Material:
    """`rgba`, or else the diffuse colour, or else the ambient one, brightened to what the surface emits."""
    specular = max(as_rgba(colours.specular)[:3]) if colours.specular else None
    if not (numbers := rgba or colours.diffuse or colours.ambient or colours.emissive):
        return Material(specular=specular)
    *own, alpha = as_rgba(numbers)
    emitted = as_rgba(colours.emissive)[:3] if colours.emissive else (0.0, 0.0, 0.0)
    lit = list(map(max, own, emitted))
    return Material(as_rgba((*lit, alpha)), emission=max(emitted) / max(*lit, 1e-9), specular=specular)
