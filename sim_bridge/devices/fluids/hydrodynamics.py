"""Fossen's model of a body in water: added mass, with its Coriolis forces, and drag."""

import re
from collections.abc import Iterable
from typing import Annotated, Any, ClassVar

import numpy as np
from pydantic import model_validator

from sim_bridge.plugin import (
    MAX_COMMAND,
    TABLE,
    Array,
    Device,
    DeviceTag,
    GazeboPlugin,
    Mount,
    NonNegative,
    Number,
    Place,
    Record,
    RobotContext,
    SettingError,
    Settings,
    SimBridgeError,
    StepKernel,
    TopicName,
    Vector,
    add_force,
    add_inertia,
    add_wrench,
    counted,
    cross,
    doubles,
    drift_at,
    in_frame,
    in_world,
    inline,
    plus,
    three,
    vector,
    velocity_at,
)

_FORCES, _SPEEDS = "xyzkmn", "UVWPQR"
_DERIVATIVE = re.compile(rf"([{_FORCES}])(Dot)?([{_SPEEDS}])(?:(abs)?([{_SPEEDS}]))?")
_LINEAR, _SIGNED, _ABSOLUTE = range(3)
_ZERO = (0.0, 0.0, 0.0)
_Six = Annotated[tuple[NonNegative, ...], counted(6)]


class HydrodynamicsSettings(Settings):
    """A body's own coefficients, about its link's origin. Its robot then has no drag from its shapes in water.

    Six numbers are for motion along the link's x, y and z, and then about them.
    """

    added_mass: _Six = (0.0,) * 6
    """In kg, and in kg·m²."""
    linear_drag: _Six = (0.0,) * 6
    """In N for each m/s, and in N·m for each rad/s."""
    quadratic_drag: _Six = (0.0,) * 6
    """The same, for the square of each speed."""
    derivatives: dict[str, Number] = {}
    """Further terms by Gazebo's names, such as `xDotU`, `yR` and `nRabsR`. Those that resist are negative."""
    default_current: Vector | None = None
    """The water's velocity at the start, in m/s. By default that of the setting `water`."""
    topic: TopicName | None = None
    """A `geometry_msgs/Vector3` there sets the current. By default `/ocean_current`."""
    disable_coriolis: bool = False
    """Leaves out the Coriolis forces of the added mass, among them the Munk moment."""
    disable_added_mass: bool = False
    """Leaves out its resistance to acceleration."""

    @model_validator(mode="after")
    def _check_derivatives(self) -> "HydrodynamicsSettings":
        for name in self.derivatives:
            if not _parsed(name):
                raise SettingError("derivatives", f"'{name}' is no derivative's name, such as xDotU, xU or xUabsU")
        return self


def _parsed(name: str) -> tuple[int, int, int, int | None] | None:
    """The force, the speed, the second speed, and the kind of drag or None for added mass."""
    match = _DERIVATIVE.fullmatch(name)
    if not match or (match[2] and match[5]):
        return None
    kind = None if match[2] else _ABSOLUTE if match[4] else _SIGNED if match[5] else _LINEAR
    return _FORCES.index(match[1]), _SPEEDS.index(match[3]), _SPEEDS.index(match[5] or match[3]), kind


@inline
def _times(matrix: Any, linear: Vector, angular: Vector) -> tuple[Vector, Vector]:
    """A 6 by 6 matrix times a twist."""
    return (
        (_row(matrix, 0, linear, angular), _row(matrix, 1, linear, angular), _row(matrix, 2, linear, angular)),
        (_row(matrix, 3, linear, angular), _row(matrix, 4, linear, angular), _row(matrix, 5, linear, angular)),
    )


@inline
def _row(matrix: Any, row: int, linear: Vector, angular: Vector) -> float:
    total = 0.0
    for axis in range(3):
        total += matrix[row, axis] * linear[axis] + matrix[row, 3 + axis] * angular[axis]
    return total


@inline
def _sum_drag(hull: Record, twist: tuple[float, ...]) -> None:
    """Puts the drag in `wrench`, and in `slopes` how fast each part grows with its own speed."""
    for axis in range(6):
        hull.wrench[axis] = hull.slopes[axis] = 0.0
    for row in range(hull.terms.count):
        term = doubles(hull.terms.first + 40 * row)
        axis, first, second, kind = int(term[0]), int(term[1]), int(term[2]), int(term[3])
        factor = term[4] * (1.0 if kind == _LINEAR else twist[second] if kind == _SIGNED else abs(twist[second]))
        hull.wrench[axis] += factor * twist[first]
        if first == axis:
            hull.slopes[axis] -= factor * (2 if kind != _LINEAR and second == axis else 1)


def _resist(physics: Record, hull: Record) -> None:
    """In the link's frame B, with velocities through the water."""
    body, rotations = hull.body, physics.xmat
    origin, current = vector(physics.xpos, body), in_frame(rotations, body, three(hull.current, 0))
    velocity = plus(in_frame(rotations, body, velocity_at(physics, body, origin)), current, -1.0)
    spin = in_frame(rotations, body, vector(physics.cvel, 2 * body))
    _sum_drag(hull, velocity + spin)
    force, torque = three(hull.wrench, 0), three(hull.wrench, 3)

    linear_W, angular_W = drift_at(physics, body, origin)
    linear = plus(in_frame(rotations, body, linear_W), cross(spin, current), 1.0)
    pull, twist = _times(hull.added_mass, linear, in_frame(rotations, body, angular_W))
    momentum, angular_momentum = _times(hull.turning_mass, velocity, spin)
    force = plus(plus(force, pull, -1.0), cross(momentum, spin), 1.0)
    torque = plus(plus(plus(torque, twist, -1.0), cross(angular_momentum, spin), 1.0), cross(momentum, velocity), 1.0)
    add_force(physics, body, in_world(rotations, body, force), origin)
    add_wrench(physics, body, _ZERO, in_world(rotations, body, torque))

    for mode in range(12):
        amount = hull.amounts[mode] if mode < 6 else max(hull.slopes[mode - 6], 0.0) * physics.step_ns / 1e9
        if amount:
            along_W = in_world(rotations, body, three(hull.modes[mode], 0))
            add_inertia(physics, body, origin, along_W, in_world(rotations, body, three(hull.modes[mode], 3)), amount)


_KERNEL = StepKernel(
    state=[("current", "f8", 3)],
    constants=[
        ("body", "i8"),
        ("terms", TABLE),  # of drag: the force, two speeds, the kind, and the coefficient
        ("added_mass", "f8", (6, 6)),
        ("turning_mass", "f8", (6, 6)),  # the one that has Coriolis forces
        ("amounts", "f8", 6),  # the eigenvalues of `added_mass`
        ("modes", "f8", (12, 6)),  # its eigenvectors, and then the unit vectors
        ("wrench", "f8", 6),
        ("slopes", "f8", 6),
    ],
    force=_resist,
)


class Hydrodynamics(Device):
    """`gz::sim::systems::Hydrodynamics`. It takes in its link's `<fluid_added_mass>`."""

    kind = "hydrodynamics"
    Settings = HydrodynamicsSettings
    gazebo_plugins: ClassVar[tuple[str, ...]] = ("hydrodynamics",)

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterable[DeviceTag]:
        link, values = plugin.link("link_name"), plugin.values(without=["link_name", "namespace", "water_density"])
        derivatives = {name: values.pop(name) for name in list(values) if _parsed(name)}
        for name in [name for name in values if name.startswith("lookup_current_")]:
            plugin.not_simulated(f" has its default current, since <{name}>")
            del values[name]
        namespace = plugin.value("namespace")
        values["topic"] = plugin.remap(f"/model/{namespace}/ocean_current" if namespace else "/ocean_current")
        return [plugin.tag(cls.kind, link=link, derivatives=derivatives, **values)]

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        settings = self.settings
        own, terms = self._coefficients()
        added = (0 if settings.disable_added_mass else own) + self._links_own()
        self._check_inertia(added)
        self.allow_added_inertia()
        self.record = record = self.add_kernel(_KERNEL, tables={"terms": np.array(terms, float).reshape(-1, 5)})
        record["added_mass"] = added
        record["turning_mass"] = (0 if settings.disable_coriolis else own) + self._links_own()
        record["amounts"], modes = np.linalg.eigh(added)
        record["modes"] = np.vstack([modes.T, np.eye(6)])
        if self.kind == Hydrodynamics.kind:
            self.listen(settings.topic or "/ocean_current", "geometry_msgs/Vector3", self._set_current)

    def reset(self) -> None:
        given = self.settings.default_current
        self.record["current"] = self.robot.surroundings.current if given is None else given

    def _set_current(self, message: Any) -> None:
        current = message.x, message.y, message.z
        if not np.all(np.abs(current) <= MAX_COMMAND):
            raise SimBridgeError(f"{self.robot.name}: {self} ignores a current of {current}.")
        self.record["current"] = current

    def _coefficients(self) -> tuple[Array, list[tuple[float, ...]]]:
        """The added mass, made symmetric, and the terms of drag."""
        settings = self.settings
        added = np.diag(np.array(settings.added_mass, float))
        given = ((_LINEAR, settings.linear_drag), (_ABSOLUTE, settings.quadratic_drag))
        terms: list[tuple[float, ...]] = [
            (axis, axis, axis, kind, -value) for kind, six in given for axis, value in enumerate(six) if value
        ]
        for name, value in settings.derivatives.items():
            force, first, second, kind = _parsed(name) or (0, 0, 0, None)
            place = self.tag.raw.locate(("derivatives", name))
            if force == first == second and value > 0 and kind != _SIGNED:
                raise place.error(f"{name} is {value:g}: it should be 0 or negative, or the water would push it on.")
            if force == first == second and value and kind == _SIGNED:
                text = f"<{name}> resists only one direction, and pushes on in the other. Use <{name[:2]}abs{name[2]}>."
                self.robot.notes.add("warning", place, text)
            if kind is None:
                added[force, first] -= value
            elif value:
                terms.append((force, first, second, kind, value))
        if not np.allclose(added, added.T):
            self.note("repair", f"the added mass of {self} is not symmetric, so each pair of terms gets its mean.")
        return (added + added.T) / 2, terms

    def _links_own(self) -> Array:
        """The first such device on a link has it."""
        given = self.robot.description.links[self.link].added_mass
        tags = (each for each in self.robot.description.devices if (each.kind, each.link) == (self.kind, self.link))
        return given.matrix if given and next(tags, self.tag) is self.tag else np.zeros((6, 6))

    def _check_inertia(self, added: Array) -> None:
        """With that of the links which are fixed to it, it must resist every acceleration."""
        description, total = self.robot.description, added.copy()
        anchor, X_AL = description.anchor(self.link)
        for name, link in description.links.items():
            its_anchor, X_AK = description.anchor(name)
            if its_anchor == anchor and link.inertial:
                X_LK = X_AL.inverse() @ X_AK
                lever = np.hstack([np.eye(3), np.cross(X_LK.apply(link.inertial.centre), np.eye(3))])
                total += link.inertial.mass * lever.T @ lever
                total[3:, 3:] += X_LK.rotation @ link.inertial.inertia @ X_LK.rotation.T
        if min(np.linalg.eigvalsh(added)[0], 0) < -1e-9 * abs(added).max() and np.linalg.eigvalsh(total)[0] <= 0:
            raise self._place_of_added_mass().error(
                f"with this added mass, link '{self.link}' would have a negative inertia in some direction. "
                "Make the terms off its diagonal smaller."
            )

    def _place_of_added_mass(self) -> Place:
        given = self.robot.description.links[self.link].added_mass
        return given.place if given else self.tag.place


class FluidAddedMass(Hydrodynamics):
    """For a link that has `<fluid_added_mass>` and no Hydrodynamics."""

    kind = "fluid_added_mass"
    has_isaac_tag = False
    gazebo_plugins = ()

    @classmethod
    def from_surroundings(cls, robot: RobotContext) -> Iterable[DeviceTag]:
        served = {each.link for each in robot.description.devices if each.kind == Hydrodynamics.kind}
        links = (each for each in robot.description.links.values() if each.name not in served)
        return [DeviceTag.implied(cls.kind, each.name, each.added_mass.place) for each in links if each.added_mass]
