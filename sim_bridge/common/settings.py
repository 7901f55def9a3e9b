"""The settings of a run, of a robot and of a joint.

A field here is a setting's only declaration. Its key in a config file, its flag, its launch argument, its ROS parameter
and its row of the reference follow.
"""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, WithJsonSchema, model_validator
from pydantic.fields import FieldInfo

from sim_bridge.common.limits import MAX_DISTANCE_M
from sim_bridge.common.packages import Packages
from sim_bridge.common.topics import checked_name
from sim_bridge.common.validation import (
    NonNegative,
    Number,
    Positive,
    Raw,
    SettingError,
    Settings,
    Vector,
    as_list,
    counted,
)
from sim_bridge.common.yaml_file import read_yaml

Interface = Literal["position", "velocity", "effort"]
Quality = Literal["fast", "good"]
"""Of ray-cast colour images."""
Renderer = Literal["raycast", "opengl"]
"""What draws colour images."""
Timestep = Annotated[float, Field(ge=1e-6, le=1.0)]
Seed = Annotated[int, Field(ge=0, lt=2**63)]
_Coordinate = Annotated[float, Field(ge=-MAX_DISTANCE_M, le=MAX_DISTANCE_M)]
Position = Annotated[tuple[_Coordinate, _Coordinate, _Coordinate], counted(3)]
Mass = Annotated[float, Field(ge=1e-6, le=1e9)]
Friction = Annotated[float, Field(ge=0, le=1e6)]
_Speed = Annotated[float, Field(ge=-1e4, le=1e4)]
_Velocity = Annotated[tuple[_Speed, _Speed, _Speed], counted(3)]

_LISTED = BeforeValidator(as_list)
_ONE_OR_MORE = BeforeValidator(lambda value: [value] if isinstance(value, str | os.PathLike) else value)
_AS_XACRO_TEXT = BeforeValidator(lambda value: str(value).lower() if isinstance(value, bool) else value)
_PATH_AS_TEXT = BeforeValidator(lambda value: os.fspath(value) if isinstance(value, os.PathLike) else value)
_AS_RANGE = BeforeValidator(lambda items: [f"-{items[0]}", items[0]] if len(items) == 1 else items)
_TRUE_FOR_ALL = BeforeValidator(lambda value: ["*"] * value if isinstance(value, bool) else value)
_ALONE_FOR_ALL = BeforeValidator(lambda value: {ALL: value} if isinstance(value, str | list | tuple) else value)
_ONE_MAPPING_OR_MORE = BeforeValidator(lambda value: [value] if isinstance(value, Mapping) else value)

ALL = "*"
"""In place of a joint's name."""
Location = Annotated[str, _PATH_AS_TEXT, WithJsonSchema({"type": "string", "format": "uri-reference"})]
"""A path or a URI. Like a `Path`, it is relative to the config file that has it."""
Folders = Annotated[tuple[Path, ...], _ONE_OR_MORE]
XacroArguments = dict[str, Annotated[str, _PATH_AS_TEXT, _AS_XACRO_TEXT]]
_Topic = Annotated[str, AfterValidator(checked_name)]


class Placement(Settings):
    """A pose in the world."""

    xyz: Position
    rpy: Vector


class Twist(Settings):
    """Velocities in the world frame."""

    linear: _Velocity
    angular: _Velocity


class Water(Settings):
    """It fills the world up to a level, and gives each robot buoyancy and drag."""

    level: _Coordinate = 0.0
    """The height of its surface, in metres."""
    density: Annotated[float, Field(ge=100, le=1e5)] = 1000.0
    """In kg/m³. The sea has about 1025."""
    current: _Velocity = (0.0, 0.0, 0.0)
    """Its velocity, in m/s."""


class SphericalCoordinates(Settings):
    """Where the world's origin is on the WGS 84 ellipsoid."""

    latitude_deg: Annotated[float, Field(ge=-90, le=90)] = 0.0
    """North is positive."""
    longitude_deg: Number = 0.0
    """East is positive."""
    elevation: Number = 0.0
    """In metres."""
    heading_deg: Number = 0.0
    """From east to the world's x axis, anticlockwise. At 0, y points north."""


def _around_zero(limits: tuple[float, float]) -> tuple[float, float]:
    if not limits[0] < 0 < limits[1]:
        understood = f"that is from {limits[0]:g} to {limits[1]:g}"
        raise ValueError(f"{understood}, and it should be from below 0 to above 0, as [-12.5, 12.5] or 12.5 is")
    return limits


class JointSettings(Settings):
    """Overrides for one joint. Units are N·m and radians, or N and metres for a prismatic joint."""

    kp: NonNegative | None = None
    """Position gain. Unless `kv` is set too, the joint stays critically damped."""
    kv: NonNegative | None = None
    """Velocity gain."""
    force_range: Annotated[tuple[Number, Number], AfterValidator(_around_zero), _AS_RANGE, counted(1, 2)] | None = None
    """Lowest and highest effort, around 0, or one number for both directions. Replaces the URDF's effort limit."""
    damping: NonNegative | None = None
    """Viscous damping. Replaces the URDF's."""
    friction: NonNegative | None = None
    """Dry friction. Replaces the URDF's."""
    initial: Number | None = None
    """Its position at the start and after a reset, within its limits. Replaces the file's. Mimics follow."""


class AddedSensor(Settings):
    """A sensor that the description lacks. Further keys are the [tags](tags.md) of its type, such as `update_rate`."""

    model_config = ConfigDict(extra="allow")

    type: str
    """As in `<sensor type="...">`, such as `lidar`, `camera` or `imu`."""
    link: str
    """The link that it is on."""
    xyz: Vector = (0.0, 0.0, 0.0)
    """Where it is in the link's frame, in metres. Away from that frame, its own is `<link>_<type>` by default."""
    rpy: Vector = (0.0, 0.0, 0.0)
    """How it is turned in the link's frame, in radians."""

    @model_validator(mode="before")
    @classmethod
    def _as_a_snapshot_holds_it(cls, values: Any) -> Any:
        """A lidar's `config` may be a name or a file, and only a file is relative to a config file."""
        values = _plain(values)
        config = values.get("config") if isinstance(values, dict) else None
        is_file = isinstance(config, str) and config.lower().endswith((".yaml", ".yml")) and "://" not in config
        return values | {"config": Path(str(config))} if is_file else values


def _plain(value: Any) -> Any:
    """With lists for arrays and tuples, and text for paths."""
    if isinstance(value, Mapping):
        return {key: _plain(each) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value


class RobotSettings(Settings):
    """One robot or loose object."""

    description: Location
    """A URDF or SDF file, xacro for either, or a model's folder."""
    name: Annotated[str, Field(min_length=1)] | None = None
    """The instance's name. By default the description's, then with `_1`, `_2`, ..."""
    xyz: Position | None = None
    """Where the root link starts, in metres. By default the origin, raised until a floating robot overlaps nothing."""
    rpy: Vector = (0.0, 0.0, 0.0)
    """How the root link starts turned, in radians."""
    fixed: bool | None = None
    """Whether the root link is fixed to the world. By default it is where it is named `world`."""
    package_paths: Folders = ()
    """Folders that are, or hold, the packages and models which the description names. The run's come after them."""
    xacro_args: XacroArguments = {}
    """Values for the file's `<xacro:arg>`s."""
    actuate: Annotated[dict[str, Annotated[tuple[Interface, ...], _LISTED]], _ALONE_FOR_ALL] = {}
    """Command interfaces to add, by joint: one or more of `position`, `velocity` and `effort`. With no joint's name,
    or with `*`, they go to every moving joint that has none."""
    joints: dict[str, JointSettings] = {}
    """Gains, force range, damping, friction and start position, by joint."""
    sensors: Annotated[tuple[AddedSensor, ...], _ONE_MAPPING_OR_MORE] = ()
    """Sensors to add, such as `[{type: lidar, link: tool0, xyz: [0, 0, 0.1], config: VLP16}]`."""
    namespace: str | None = None
    """Goes before the controller manager, `robot_description` and the topics of `<gazebo>` tags. By default the
    first robot has none, and each further one its name."""
    frame_prefix: str | None = None
    """Goes before each TF frame but `world`. By default the namespace; set empty, TF goes to `/<namespace>/tf`."""
    publish_tf: bool = True
    """Whether to publish the links' TF, or leave it to robot_state_publisher. Frames that sensors add always are."""
    ground_truth_tf: Annotated[Literal["off", "root", "odom"], BeforeValidator(lambda value: value or "off")] = "off"
    """`root` publishes `world` to the root link. `odom` publishes `world` to `odom`, as a localiser does."""
    self_collision: bool = False
    """Whether the robot's links collide with each other, apart from those that are adjacent or start overlapping."""
    decompose: Annotated[tuple[str, ...], _TRUE_FOR_ALL] = ()
    """Links whose collision meshes are split into convex pieces, or true for all. Others collide as their hulls."""
    gain_rule: Literal["loaded", "child_link"] = "loaded"
    """`loaded` computes gains from all that a joint moves, with floors that carry a load. `child_link` computes them
    from the child link alone, with no floor."""
    gravity_feedforward: bool = True
    """Whether actuators add the effort that holds up the robot's own links."""
    hold_idle_joints: bool = True
    """Whether an actuated joint that nothing commands holds still."""
    command_timeout: Positive | None = None
    """Simulated seconds after which a command from the JointState topic lapses. By default it never does."""
    command_priority: Annotated[tuple[Interface, ...], Field(min_length=1)] | Literal["all"] = (
        "position",
        "velocity",
        "effort",
    )
    """Which value wins where a JointState command gives one joint several. `all` adds them up."""
    controllers: Path | None = None
    """A ros2_control parameter file. With one, a controller manager runs in the process."""
    start_controllers: Annotated[tuple[str, ...], _LISTED] | None = None
    """The controllers to start. By default, all in the file that can run together."""
    complete_odometry: bool = True
    """Whether a Gazebo differential drive publishes `odom` and its TF even where the plugin leaves them to a filter.
    Set it false if you run that filter."""
    keep_hardware: tuple[str, ...] = ()
    """Names of `<ros2_control>` blocks that keep their own hardware plugin."""
    bridge_config: Path | None = None
    """A `ros_gz_bridge` YAML file, which gives this robot's Gazebo topics their ROS names. By default the run's."""
    renderer: Renderer | None = None
    """What draws this robot's images. By default the run's."""


class LockstepRule(Settings):
    """Time stands after each message on one topic, until a client answers on another."""

    after: _Topic
    """A topic that the simulation publishes, by its full name. Time stands after each of its messages."""
    wait_for: _Topic
    """The topic on which the client answers each of them once. The answer acts on the next step."""
    timeout: Positive = 5.0
    """Wall seconds after which time goes on without the answer, with a warning."""

    @model_validator(mode="after")
    def _two_topics(self) -> "LockstepRule":
        if self.after == self.wait_for:
            raise SettingError("wait_for", f"{self.after} cannot be its own answer")
        return self


def _each_once(rules: tuple[LockstepRule, ...]) -> tuple[LockstepRule, ...]:
    if len({(rule.after, rule.wait_for) for rule in rules}) < len(rules):
        raise ValueError("two rules have the same topics")
    return rules


def _switch_or_port(value: Any) -> bool | int:
    text = str(value).strip().lower()
    if text in ("true", "false"):
        return text == "true"
    if not (text.isdecimal() and len(text) <= 5 and int(text) < 2**16):
        raise ValueError("it should be true, false, or a port from 0 to 65535")
    return int(text)


class RunSettings(Settings):
    """A whole run."""

    version: Literal[1] = 1
    """The version of this file's format."""
    world: Location | None = None
    """An SDF world or xacro for one, an MJCF scene, or a Nav2 map's YAML file. By default a ground plane."""
    package_paths: Folders = ()
    """Folders that are, or hold, the packages and models which the world and the robots name."""
    xacro_args: XacroArguments = {}
    """Values for the world's `<xacro:arg>`s. Given as an option, they go to the robot's too."""
    bridge_config: Path | None = None
    """A `ros_gz_bridge` YAML file, for the world's own models and for each robot that has none of its own."""
    timestep: Timestep | None = None
    """Seconds per physics step. By default the world's own, else 0.002."""
    gravity: Vector | None = None
    """In m/s². By default the world's own, else (0, 0, -9.81)."""
    water: Water | None = None
    """Such as `{level: 0, density: 1025}`. With water and no world, there is no floor."""
    wind: _Velocity | None = None
    """The air's velocity, in m/s. With it, even if it is 0, the air drags on each robot. It replaces a world's own."""
    spherical_coordinates: SphericalCoordinates | None = None
    """Such as `{latitude_deg: 60.2, longitude_deg: 24.9}`, for GPS. By default the world's own, else 0°, 0°."""
    seed: Seed = 0
    """Keys all sensor noise."""
    renderer: Renderer = "raycast"
    """`raycast` needs no display. `opengl` is MuJoCo's renderer."""
    quality: Quality | None = None
    """Of ray-cast colour images: `good` adds shadows and smooths edges. By default `fast`, but an SDF world is `good`
    unless its `<shadows>` is false."""
    real_time_factor: NonNegative = 1.0
    """Simulated seconds per wall second. 0 runs flat out."""
    clock_period: Annotated[NonNegative, Field(le=1)] = 0.0
    """Least simulated seconds between messages on `/clock`, each of which wakes every node. 0 is every step."""
    duration: NonNegative | None = None
    """Simulated seconds after which the run ends."""
    paused: bool = False
    """Whether to start paused."""
    lockstep: Annotated[tuple[LockstepRule, ...], _LISTED, AfterValidator(_each_once)] = ()
    """Rules such as `[{after: /scan, wait_for: /cmd_vel, timeout: 5.0}]`, by which time waits for a ROS client."""
    viewer: bool = False
    """Whether to open MuJoCo's viewer."""
    web: Annotated[bool | int, BeforeValidator(_switch_or_port)] = False
    """Whether to serve a view for a browser, on the first free port from 8080, or else the port. 0 is any free one."""
    web_host: Annotated[str, Field(min_length=1)] = "127.0.0.1"
    """The address that the view listens on. With `0.0.0.0`, whoever can reach this machine can command the run."""
    record: Path | None = None
    """A file to record the run in: `.mcap` for every topic, or `.mp4` for a video."""
    as_gazebo: bool = False
    """Whether to take orders from the stand-ins for ros_gz's tools, and to publish only what Gazebo would."""
    allow_xacro: bool = False
    """Whether the spawn service, or `create`, accepts xacro, which can run code."""
    robots: tuple[RobotSettings, ...] = ()
    """Robots and loose objects."""

    @model_validator(mode="after")
    def _lockstep_has_every_step(self) -> "RunSettings":
        if self.clock_period and self.lockstep:
            raise SettingError("clock_period", "must be 0 with lockstep, whose clients need the time of every step")
        return self

    def world_file(self) -> Path | None:
        """Raises SimBridgeError for a URI that leads nowhere."""
        if self.world and "://" in self.world:
            return Packages(Path.cwd(), self.package_paths).resolve_model(self.world)
        return Path(self.world) if self.world else None

    def handed_down(self, robot: RobotSettings) -> RobotSettings:
        """The robot's settings, with the search paths and the bridge file that it takes from the run."""
        paths = tuple(dict.fromkeys((*robot.package_paths, *self.package_paths)))
        bridge_config = robot.bridge_config or self.bridge_config
        return robot.model_copy(update={"package_paths": paths, "bridge_config": bridge_config})


class RunInputs(Settings):
    """Where the robots and the other settings come from. A config file has none of these."""

    robot: Location | None = None
    """A URDF or SDF file, xacro for either, or a model's folder, by path or URI. A world's file counts as `world`."""
    config: Path | None = None
    """A YAML file of settings, robots and objects."""
    description_topic: str | None = None
    """Takes the robot from this latched topic, such as `robot_description`."""
    demo: str | None = None
    """`rover`, `arm`, `submarine` or `drone`. With no robot, world or config, the rover."""


def read_config(path: Path) -> tuple[RunSettings, Raw]:
    """The checked file, with its paths made relative to its folder, and the places of its settings."""
    raw = read_yaml(path)
    run = rebased(raw.check(RunSettings), path.parent)
    if run.world and "://" not in run.world and not os.path.exists(run.world):
        raise raw.locate(("world",)).error(f"the world {run.world} cannot be read: there is no such file.")
    return run, raw


def is_location(field: FieldInfo) -> bool:
    declared = field.rebuild_annotation()
    return Location in (declared, *get_args(declared))


def rebased(value: Any, folder: Path) -> Any:
    """Settings, or a value of one, with each relative path in it taken to start from `folder`."""
    if isinstance(value, Path):
        return folder / os.path.expanduser(value)
    if isinstance(value, tuple):
        return tuple(rebased(each, folder) for each in value)
    if isinstance(value, dict):
        return {key: rebased(each, folder) for key, each in value.items()}
    if not isinstance(value, Settings):
        return value
    update = {}
    for name in value.model_fields_set:
        held = getattr(value, name)
        field = type(value).model_fields.get(name)
        is_path = held and field and is_location(field) and "://" not in held
        update[name] = str(rebased(Path(held), folder)) if is_path else rebased(held, folder)
    return value.model_copy(update=update)
