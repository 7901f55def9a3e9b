"""Gives a robot its controller manager, if it has a controllers file or a Gazebo differential drive."""

import tempfile
from contextlib import ExitStack
from pathlib import Path

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry

from sim_bridge.common import topics
from sim_bridge.common.errors import SimBridgeError, suggest
from sim_bridge.common.files import Place
from sim_bridge.common.notes import log
from sim_bridge.control import diff_drive, parameter_files, timing
from sim_bridge.control.host import Host, missing_packages
from sim_bridge.engine.core import Engine
from sim_bridge.engine.instance import Instance
from sim_bridge.ros.controller_parameters import ControllerParameters
from sim_bridge.ros.convert import header
from sim_bridge.ros.endpoints import Endpoints

_STANDSTILL_RATE_HZ = 10.0


def update_rate(controllers: Path, namespace: str) -> int:
    """The manager's rate in a user's file."""
    with tempfile.TemporaryDirectory() as folder:
        return ControllerParameters(Path(folder), namespace, controllers, Place(str(controllers))).rate_hz


def has_controllers(instance: Instance) -> bool:
    """Raises SimBridgeError where it is to have some, and cannot. A drive that one replaces gives up its topics."""
    settings = instance.settings
    drive = diff_drive.replaceable_drive(instance)
    missing = " and ".join(missing_packages())
    advice = f"{missing} cannot be found. Install ros2_control, build sim_bridge with colcon, and source the workspace"
    if settings.controllers and missing:
        raise Place(str(settings.controllers)).error(f"these controllers need ros2_control, but {advice}.")
    if settings.controllers and not instance.description.control:
        raise instance.description.place.error("it has no <ros2_control> for controllers to use. 'actuate' adds one.")
    if settings.start_controllers and not (settings.controllers or drive):
        raise instance.request.locate(("start_controllers",)).error("start_controllers needs a controllers file.")
    if drive and not missing:
        drive.topics.clear()
    return bool(settings.controllers or drive) and not missing


class Controllers:
    """One robot's manager, from its parameters to its active controllers. `stack` gets what ends it."""

    def __init__(self, engine: Engine, instance: Instance, endpoints: Endpoints, stack: ExitStack) -> None:
        from sim_bridge.ros.activation import Activation  # it needs ros2_control's interfaces

        self._engine, self._instance = engine, instance
        settings, namespace, plugin = instance.settings, instance.namespace, diff_drive.replaceable_drive(instance)
        if rival := next(
            (each for each in engine.instances.values() if each.host and each.namespace == namespace), None
        ):
            raise instance.request.locate(("namespace",)).error(
                f"'{instance.name}' and '{rival.name}' would share a controller manager. Give each its own namespace."
            )
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sim_bridge-")))
        place = Place(str(settings.controllers or instance.description.place.file))
        drive = diff_drive.Translation(instance, plugin) if plugin else None
        parameter_files.write_ours(instance, drive, folder / "defaults.yaml")
        parameters = ControllerParameters(folder, namespace, settings.controllers, place, folder / "defaults.yaml")
        period_ns = timing.period_ns(parameters.rate_hz, engine.step_ns, place)
        names = self._choose(parameters)

        remaps = {f"/{tf}": topics.join(instance.tf_namespace, tf) for tf in ("tf", "tf_static")}
        self._is_steered = False
        if drive:
            remaps[topics.join(namespace, diff_drive.CONTROLLER, "odom")] = drive.odometry_topic
            self._relay(drive, endpoints)
        arguments = [*parameters.arguments, *(word for old, new in remaps.items() for word in ("-r", f"{old}:={new}"))]
        instance.host = self._host = Host(instance, arguments, period_ns, engine.time_ns)
        stack.callback(self._close)
        engine.list_parts()
        self._activation = Activation(
            endpoints.node, namespace, names, place, is_choice=bool(settings.start_controllers)
        )
        stack.callback(self._activation.close)

    def tend(self, *, is_paused: bool) -> bool:
        """Reports failures. Returns whether controllers are still being started."""
        self._host.check()
        if is_paused:
            self._host.idle()
        return self._activation.poll()

    def restart(self) -> None:
        self._is_steered = False
        self._host.restart(self._engine.time_ns)

    def _close(self) -> None:
        self._instance.host = None
        self._engine.list_parts()
        self._host.close()

    def _choose(self, parameters: ControllerParameters) -> list[str]:
        chosen, declared = self._instance.settings.start_controllers, parameters.declare_controllers()
        known = {each.name for block in self._instance.description.control for each in block.components}
        names = []
        for name in declared if chosen is None else chosen:
            if name not in declared:
                raise parameters.place.error(f"it gives no type for a controller '{name}'. {suggest(name, declared)}")
            try:
                parameters.check_joints(name, known)
                names.append(name)
            except SimBridgeError as error:
                if chosen:
                    raise
                log.error("%s It is not started.", error)
        return names

    def _relay(self, drive: diff_drive.Translation, endpoints: Endpoints) -> None:
        """Stamps plain Twist commands, and repeats the odometry under the name that Nav2 expects."""
        namespace = self._instance.namespace
        stamped = endpoints.publisher(topics.join(namespace, diff_drive.CONTROLLER, "cmd_vel"), TwistStamped)

        def forward(twist: Twist) -> None:
            self._is_steered = True
            stamped.publish(TwistStamped(header=header(self._engine.time_ns, ""), twist=twist))

        def stand_still(time_ns: int) -> None:
            """The controller publishes no odometry before its first command."""
            if not self._is_steered:
                stamped.publish(TwistStamped(header=header(time_ns, "")))

        endpoints.subscribe(drive.command_topic, Twist, forward)
        endpoints.every(stamped, _STANDSTILL_RATE_HZ, stand_still)
        if drive.is_completed:
            log.info(
                "%s: odom and its TF are published. If a filter does that, set complete_odometry false.",
                self._instance.name,
            )
            if (usual := topics.join(namespace, "odom")) != drive.odometry_topic:
                endpoints.subscribe(
                    drive.odometry_topic, Odometry, endpoints.publisher(usual, Odometry).publish, raw=True
                )
