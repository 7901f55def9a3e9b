"""Gives a robot its controller manager, if it has a controllers file or a Gazebo differential drive."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.node import Node

from sim_bridge import topics
from sim_bridge.control import diff_drive, parameter_files, timing
from sim_bridge.control.host import Host, missing_packages
from sim_bridge.engine.core import Engine
from sim_bridge.engine.instance import Instance
from sim_bridge.errors import suggest
from sim_bridge.files import Place
from sim_bridge.notes import log
from sim_bridge.ros.convert import header
from sim_bridge.ros.endpoints import Endpoints

if TYPE_CHECKING:
    from sim_bridge.ros.activation import Activation

_JOINT_KEYS = ("joint", "joints", "wheel_names", "joints_names", "joint_names", "joints_name")
"""How stock controllers end the names of parameters that name joints."""


def update_rate(controllers: Path, namespace: str) -> int:
    """The manager's rate in a user's file."""
    with tempfile.TemporaryDirectory() as folder:
        parameter_files.write_users(controllers, namespace, copy := Path(folder, "controllers.yaml"))
        return _rate(_read(["--params-file", str(copy)], namespace, "controller_manager", controllers), controllers)


def start_controllers(
    engine: Engine, instance: Instance, endpoints: Endpoints, stack: ExitStack
) -> "Activation | None":
    """`stack` gets what ends them."""
    settings, namespace, plugin = instance.settings, instance.namespace, instance.description.diff_drive
    if not _is_wanted(instance):
        return None
    source = settings.controllers or Path(instance.description.place.file)
    if rival := next((x for x in engine.instances.values() if x.host and x.namespace == namespace), None):
        raise instance.request.locate(("namespace",)).error(
            f"'{instance.name}' and '{rival.name}' would share a controller manager. Give each its own namespace."
        )
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sim_bridge-")))
    drive = diff_drive.Translation(instance, plugin) if plugin else None
    parameter_files.write_ours(instance, drive, folder / "defaults.yaml")
    files, text = ["--params-file", str(folder / "defaults.yaml")], ""
    if settings.controllers:
        text = parameter_files.write_users(settings.controllers, namespace, folder / "controllers.yaml")
        files += ["--params-file", str(folder / "controllers.yaml")]

    manager = _read(files, namespace, "controller_manager", source)
    period_ns = timing.period_ns(_rate(manager, source), engine.step_ns, Place(str(source)))
    declared = [key.removesuffix(".type") for key in manager if key.endswith(".type") and key.count(".") == 1]
    declared.sort(key=lambda name: (text + name).index(name))
    for name in settings.start_controllers or ():
        if name not in declared:
            raise Place(str(source)).error(f"it gives no type for a controller '{name}'. {suggest(name, declared)}")
    wanted = declared if settings.start_controllers is None else list(settings.start_controllers)
    wanted = [
        name for name in wanted if _names_real_joints(instance, name, _read(files, namespace, name, source), source)
    ]

    remaps = {f"/{tf}": topics.join(instance.tf_namespace, tf) for tf in ("tf", "tf_static")}
    if drive:
        remaps[topics.join(namespace, diff_drive.CONTROLLER, "odom")] = drive.odometry_topic
        _relay(engine, instance, drive, endpoints)
    arguments = [*files, *(word for old, new in remaps.items() for word in ("-r", f"{old}:={new}"))]
    instance.host = host = Host(instance, arguments, period_ns, engine.time_ns)
    stack.callback(host.close)
    stack.callback(engine.list_parts)
    stack.callback(setattr, instance, "host", None)
    engine.list_parts()

    from sim_bridge.ros.activation import Activation

    activation = Activation(endpoints.node, namespace, wanted, source, is_choice=settings.start_controllers is not None)
    stack.callback(activation.close)
    return activation


def _is_wanted(instance: Instance) -> bool:
    settings, plugin, missing = instance.settings, instance.description.diff_drive, " and ".join(missing_packages())
    advice = f"{missing} cannot be found. Install ros2_control, build sim_bridge with colcon, and source the workspace"
    if settings.controllers and missing:
        raise Place(str(settings.controllers)).error(f"these controllers need ros2_control, but {advice}.")
    if settings.controllers and not instance.description.control:
        raise instance.description.place.error("it has no <ros2_control> for controllers to use. 'actuate' adds one.")
    if settings.start_controllers and not (settings.controllers or plugin):
        raise instance.request.locate(("start_controllers",)).error("start_controllers needs a controllers file.")
    if plugin and missing:
        command = instance.topics["joint_command"].name
        log.warning(
            "%s: cmd_vel and odom need ros2_control, but %s. The wheels follow %s.",
            plugin.plugin.place,
            advice,
            command,
        )
    return bool(settings.controllers or plugin) and not missing


def _read(arguments: Sequence[str], namespace: str, name: str, source: Path) -> dict[str, Any]:
    """What ROS's own parser gives a node of that name."""
    try:
        node = Node(
            name,
            namespace=f"/{namespace}",
            cli_args=["--ros-args", *arguments, "-p", "use_sim_time:=false"],
            use_global_arguments=False,
            enable_rosout=False,
            start_parameter_services=False,
            automatically_declare_parameters_from_overrides=True,
        )
    except Exception as error:  # rclpy's error types are private
        cause = str(error).partition("Error: ")[2].partition(", at ")[0] or error
        raise Place(str(source)).error(f"ROS cannot read these parameters: {cause}.") from None
    values = {key: parameter.value for key, parameter in node.get_parameters_by_prefix("").items()}
    node.destroy_node()
    return values


def _rate(manager: dict[str, Any], source: Path) -> int:
    rate = manager.get("update_rate", parameter_files.DEFAULT_RATE_HZ)
    if type(rate) is not int or not 0 < rate <= 10**6:
        raise Place(str(source)).error(
            f"update_rate is {rate!r}: it should be a whole number of Hz, from 1 to 1000000."
        )
    return rate


def _names_real_joints(instance: Instance, controller: str, parameters: dict[str, Any], source: Path) -> bool:
    """If not, it is an error where the user chose the controller. A name with a slash is a chained controller's."""
    known = {each.name for block in instance.description.control for each in block.components}
    for key, value in parameters.items():
        for joint in ([value] if isinstance(value, str) else value) if key.endswith(_JOINT_KEYS) else ():
            if isinstance(joint, str) and joint and "/" not in joint and joint not in known:
                problem = Place(str(source)).error(
                    f"{controller} names the joint '{joint}', which no <ros2_control> block has. {suggest(joint, known)}"
                )
                if instance.settings.start_controllers is not None:
                    raise problem
                log.error("%s It is not started.", problem)
                return False
    return True


def _relay(engine: Engine, instance: Instance, drive: diff_drive.Translation, endpoints: Endpoints) -> None:
    """Stamps plain Twist commands, and repeats the odometry under the name that Nav2 expects."""
    stamped = endpoints.publisher(topics.join(instance.namespace, diff_drive.CONTROLLER, "cmd_vel"), TwistStamped)

    def forward(twist: Twist) -> None:
        stamped.publish(TwistStamped(header=header(engine.time_ns, ""), twist=twist))

    endpoints.subscribe(drive.command_topic, Twist, forward)
    if drive.is_completed:
        log.info(
            "%s: odom and its TF are published. If a filter does that, set complete_odometry false.", instance.name
        )
        if (usual := topics.join(instance.namespace, "odom")) != drive.odometry_topic:
            endpoints.subscribe(drive.odometry_topic, Odometry, endpoints.publisher(usual, Odometry).publish, raw=True)
