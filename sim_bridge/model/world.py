"""The scene that robots go into, from MJCF or from a description, and the physics options that they rely on."""

import re
import resource
from pathlib import Path
from typing import NamedTuple

import mujoco
import numpy as np

from sim_bridge.common.files import IS_UTF16, Place, is_utf16, read_bytes
from sim_bridge.common.notes import Notes
from sim_bridge.common.settings import Quality
from sim_bridge.description.surroundings import Surroundings, Three
from sim_bridge.description.world import WorldDescription
from sim_bridge.model.compiler import compile_spec, one_line
from sim_bridge.model.contacts import ANY_ROBOT, WORLD_PRIORITY, harden_defaults
from sim_bridge.model.fingerprint import Traits, fingerprint, mjcf_fingerprint
from sim_bridge.model.scenery import build_scenery
from sim_bridge.physics.pads import PAD_PRIORITY

_GROUND = Path(__file__).with_name("ground.xml")
_ARENA_BYTES = 512 * 2**20
"""Address space only: pages that no contact needs are never touched."""
_ARENAS_UNDER_A_CAP = 64
"""On address space or on data. A simulation has up to three, and a spawn makes more for a moment."""
_AUTHORED_TIMESTEP, _AUTHORED_IMPRATIO = 1, 2
"""Bits of `MjSpec.authored.option`, in the order of mjOption's fields."""
_OWN_STATE = ("act", "history", "ctrl", "eq_active", "userdata", "plugin_state")
"""Robots keep their share of these in their own records. The world's share comes first in each."""


class Facts(NamedTuple):
    """What must be known of the world's own model, which is too large to keep."""

    bodies: int
    state_sizes: dict[str, int]
    gravity: tuple[float, float, float]
    fingerprint: str
    """Tells one scene from another."""
    traits: Traits


class World:
    """Read once. `spec` is never changed afterwards: each composition starts from a copy."""

    def __init__(
        self,
        source: Path | WorldDescription | None,
        timestep: float | None,
        gravity: Three | None,
        surroundings: Surroundings,
    ) -> None:
        """With no source it has a floor, unless it has water."""
        self.notes = Notes()
        self.surroundings = surroundings
        self.images: dict[str, np.ndarray] = {}
        """The pixels of the textures that are blank in `spec`."""
        self.description = source if isinstance(source, WorldDescription) else None
        if isinstance(source, WorldDescription):
            self.place = source.place
            self.spec = build_scenery(source, self.notes, self.images)
            self.has_own_timestep = source.timestep is not None
        else:
            self.place = Place(str(source or _GROUND))
            self.spec = _read(source or _GROUND)
            if source is None and surroundings.fluid:
                self.spec.delete(self.spec.geom("ground"))
            self.has_own_timestep = bool(self.spec.authored.option & _AUTHORED_TIMESTEP)
            _check_finite(self.spec, self.place)
            _fit_for_robots(self.spec, self.place)
        option = self.spec.option
        timestep = timestep or option.timestep
        if not 1e-6 <= timestep <= 1:
            raise self.place.error(f"the timestep is {timestep}: it should be between 1e-6 and 1.")
        self.step_ns = round(timestep * 1e9)
        option.timestep = self.step_ns / 1e9
        if gravity is not None:
            option.gravity = gravity
        # Only `discrete` keeps stiff servos right while they are in contact.
        option.integrator = mujoco.mjtIntegrator.mjINT_DISCRETE
        option.disableflags |= mujoco.mjtDisableBit.mjDSBL_AUTORESET
        option.disableflags &= ~int(mujoco.mjtDisableBit.mjDSBL_SENSOR)
        if option.solver == mujoco.mjtSolver.mjSOL_PGS:
            option.solver = mujoco.mjtSolver.mjSOL_NEWTON
        if not self.spec.authored.option & _AUTHORED_IMPRATIO:
            option.cone, option.impratio = mujoco.mjtCone.mjCONE_ELLIPTIC, 50
        # At MuJoCo's default tolerance, the contact normal of a rolling tyre jitters by enough to shake an IMU.
        option.ccd_tolerance = min(option.ccd_tolerance, 1e-10)
        option.ccd_iterations = max(option.ccd_iterations, 100)
        caps = (resource.getrlimit(kind)[0] for kind in (resource.RLIMIT_AS, resource.RLIMIT_DATA))
        shares = (cap // _ARENAS_UNDER_A_CAP for cap in caps if cap != resource.RLIM_INFINITY)
        self.spec.memory = max(self.spec.memory, min([_ARENA_BYTES, *shares]))

    def compile(self, *, is_fleeting: bool = False) -> mujoco.MjModel:
        """The world alone. Call it before reading `facts`.

        A fleeting model is replaced before its first step. Scenery has no state, so its bodies are then left empty.
        """
        if is_fleeting and self.description:
            spec = mujoco.MjSpec()
            spec.option.gravity = self.spec.option.gravity
            for _ in self.description.scenery:
                spec.worldbody.add_body()
            model = compile_spec(spec, self.place)
        else:
            model = self.painted(compile_spec(self.spec.copy(), self.place))
        data = mujoco.MjData(model)
        key, traits = fingerprint(self.description) if self.description else mjcf_fingerprint(model)
        self.facts = Facts(
            bodies=model.nbody,
            state_sizes={name: getattr(data, name).size for name in _OWN_STATE},
            gravity=tuple(model.opt.gravity.tolist()),
            fingerprint=key,
            traits=traits,
        )
        return model

    @property
    def quality(self) -> Quality:
        """Of images, where the user chooses none."""
        return "good" if self.description and self.description.has_shadows else "fast"

    @property
    def has_own_friction(self) -> bool:
        """Whether its file sets how the solver treats friction."""
        return bool(self.spec.authored.option & _AUTHORED_IMPRATIO or self.spec.option.noslip_iterations)

    def tune_friction(self, model: mujoco.MjModel) -> None:
        """For a composed model with fingers, which would slowly squeeze their load out if they are strong and light."""
        if PAD_PRIORITY in model.geom_priority and not self.has_own_friction:
            model.opt.enableflags |= mujoco.mjtEnableBit.mjENBL_PRIMALNOSLIP
            model.opt.noslip_iterations = 2

    def painted(self, model: mujoco.MjModel) -> mujoco.MjModel:
        """Fills the blank textures of a model that was made from a copy of `spec`, which then holds the only pixels."""
        for name, pixels in self.images.items():
            start = model.tex_adr[model.texture(name).id]
            self.images[name] = model.tex_data[start : start + pixels.size].reshape(pixels.shape)
            self.images[name][...] = pixels
        return model


def _check_finite(spec: mujoco.MjSpec, place: Place) -> None:
    """MuJoCo only warns of a NaN in a file."""
    for kind, parts in (("body", spec.bodies), ("geom", spec.geoms), ("joint", spec.joints)):
        for part, name in ((each, name) for each in parts for name in ("pos", "quat", "axis", "size")):
            if not np.isfinite(values := getattr(part, name, ())).all():
                whose = f"{kind} '{part.name}'" if part.name else f"a {kind} in '{part.parent.name or 'a body'}'"
                raise place.error(
                    f"the {name} of {whose} is {' '.join(map('{:g}'.format, values))}: it should be finite."
                )


def _fit_for_robots(spec: mujoco.MjSpec, place: Place) -> None:
    """Of an MJCF scene."""
    _confine_compiler_options(spec, place)
    harden_defaults(spec)
    spec.option.enableflags &= ~int(mujoco.mjtEnableBit.mjENBL_SLEEP)
    for index, body in enumerate(spec.bodies):
        body.name = body.name or f"(body {index})"
    for geom in spec.geoms:
        if geom.conaffinity & 1:
            geom.conaffinity |= ANY_ROBOT
        if geom.priority > 0:
            geom.priority += WORLD_PRIORITY


def _confine_compiler_options(spec: mujoco.MjSpec, place: Place) -> None:
    """Applies to the scene alone those that would also fuse robots' links, drop their visuals or scale their mass."""
    compiler = spec.compiler
    total_kg, compiler.settotalmass = compiler.settotalmass, -1
    if not (compiler.fusestatic or compiler.discardvisual or total_kg > 0):
        return
    unscaled_kg = compile_spec(spec, place).body_mass.sum()  # compiling fuses and discards in the spec itself
    compiler.fusestatic = compiler.discardvisual = False
    if total_kg > 0 and unscaled_kg > 0:
        scale = total_kg / unscaled_kg
        for body in spec.bodies:
            body.mass, body.inertia, body.fullinertia = (scale * x for x in (body.mass, body.inertia, body.fullinertia))
        for geom in spec.geoms:
            geom.mass, geom.density = scale * geom.mass, scale * geom.density


def _read(path: Path) -> mujoco.MjSpec:
    content = read_bytes(path)
    alias = str(path.absolute().with_suffix(".xml"))  # MuJoCo goes by the suffix
    try:
        return mujoco.MjSpec.from_file(alias, include={alias: content})
    except (ValueError, mujoco.FatalError) as error:
        line = re.search(r"[Ll]ine(?: number)?[ =](\d+)", str(error))
        raise Place(str(path), int(line[1]) if line else None).error(
            f"not an MJCF world that MuJoCo can read: {IS_UTF16 + '.' if is_utf16(content) else one_line(error)}"
        ) from None
