"""Gives a robot its controller manager, if it has a controllers file, its own or the user's, or a Gazebo drive."""

import tempfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from geometry_msgs.msg import Twist, TwistStamped
from nav_msgs.msg import Odometry
from rclpy.serialization import serialize_message

from sim_bridge.common import topics
from sim_bridge.common.errors import SimBridgeError, suggest
from sim_bridge.common.files import Place
from sim_bridge.common.notes import log
from sim_bridge.control import diff_drive, parameter_files, timing
from sim_bridge.control.host import Host, check_delivery, missing_packages
from sim_bridge.engine.core import Engine
from sim_bridge.engine.instance import Instance
from sim_bridge.ros.controller_parameters import ControllerParameters
from sim_bridge.ros.convert import header
from sim_bridge.ros.endpoints import Endpoints

_STANDSTILL_RATE_HZ = 10.0


def update_rate(controllers: Path, namespace: str) -> int:
    """The manager's rate in a user's file."""
    with tempfile.TemporaryDirectory() as folder:
        manager = topics.join(namespace, "controller_manager")
        return ControllerParameters(Path(folder), manager, [controllers], Place(str(controllers))).rate_hz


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
    own_files = _own_files(instance)
    if (files := instance.description.manager.files) and not instance.description.control:
        log.warning("%s: these controllers do not run: '%s' has no <ros2_control>.", files[0], instance.name)
    if own_files and missing:
        log.warning("%s: these controllers do not run: %s.", own_files[0], advice)
    if settings.start_controllers and not (settings.controllers or drive or own_files):
        raise instance.request.locate(("start_controllers",)).error("start_controllers needs a controllers file.")
    if drive and not missing:
        drive.topics.clear()
    return bool(settings.controllers or drive or own_files) and not missing


def _own_files(instance: Instance) -> tuple[Path, ...]:
    """Those that its ros2_control plugin names, where the user has named none."""
    is_usable = instance.description.control and not diff_drive.replaceable_drive(instance)
    return instance.description.manager.files if is_usable else ()


def are_optional(instance: Instance) -> bool:
    """Whether only the description asks for controllers, so that the robot may run without them."""
    return bool(_own_files(instance)) and not instance.settings.start_controllers


class Controllers:
    """One robot's manager, from its parameters to its active controllers. `stack` gets what ends it."""

    def __init__(self, engine: Engine, instance: Instance, endpoints: Endpoints, stack: ExitStack) -> None:
        from sim_bridge.ros.activation import Activation  # it needs ros2_control's interfaces

        if engine.run.lockstep:
            check_delivery()
        self._engine, self._instance = engine, instance
        settings, namespace = instance.settings, instance.manager_namespace
        manager, name = instance.manager_node, instance.description.manager.name
        plugin = diff_drive.replaceable_drive(instance)
        files = [settings.controllers] if settings.controllers else _own_files(instance)
        if rival := next(
            (each for each in engine.instances.values() if each.host and each.manager_node == manager), None
        ):
            raise instance.request.locate(("namespace",)).error(
                f"'{instance.name}' and '{rival.name}' would share a controller manager. Give each its own namespace."
            )
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="sim_bridge-")))
        place = Place(str(files[0] if files else instance.description.place.file))
        drive = diff_drive.Translation(instance, plugin) if plugin else None
        parameter_files.write_ours(instance, drive, folder / "defaults.yaml")
        parameters = ControllerParameters(folder, manager, files, place, folder / "defaults.yaml")
        period_ns = self._period_ns(parameters)
        self.declared = parameters.declare_controllers()
        names = self._choose(parameters)

        remaps = {f"/{tf}": topics.join(instance.tf_namespace, tf) for tf in ("tf", "tf_static")}
        self._is_steered = False
        if drive:
            remaps[topics.join(namespace, diff_drive.CONTROLLER, "odom")] = drive.odometry_topic
            self._relay(drive, endpoints)
        rules = [*instance.description.manager.remappings, *(f"{old}:={new}" for old, new in remaps.items())]
        if name != "controller_manager":  # the host's own rule for the description goes by the usual name
            rules += [f"controller_manager:__node:={name}", f"{name}:robot_description:=~/_no_description"]
        arguments = [*parameters.arguments, *(word for rule in rules for word in ("-r", rule))]
        instance.host = self.host = Host(instance, arguments, period_ns, engine.time_ns)
        stack.callback(self._close)
        engine.list_parts()
        self._activation = Activation(endpoints.node, manager, names, place, is_choice=bool(settings.start_controllers))
        stack.callback(self._activation.close)

    def tend(self, *, is_paused: bool) -> bool:
        """Reports failures. Returns whether controllers are still being started."""
        self.host.check()
        if is_paused:
            self.host.idle()
        return self._activation.poll()

    def stand_in_the_way(self, joints: Sequence[str]) -> bool:
        """Whether they hold one of these joints, or are still starting and may."""
        return self._activation.poll() or any(map(self.host.claims, joints))

    def restart(self) -> None:
        self._is_steered = False
        self.host.restart(self._engine.time_ns)

    def _close(self) -> None:
        self._instance.host = None
        self._engine.list_parts()
        self.host.close()

    def _period_ns(self, parameters: ControllerParameters) -> int:
        """As in Gazebo, the rate of a description's own file gives way to the world's timestep."""
        try:
            return timing.period_ns(parameters.rate_hz, self._engine.step_ns, parameters.place)
        except SimBridgeError as error:
            if not _own_files(self._instance):
                raise
            period_ns = timing.nearest_period_ns(parameters.rate_hz, self._engine.step_ns)
            log.warning("%s The controllers run every %g s.", error, period_ns / 1e9)
            return period_ns

    def _choose(self, parameters: ControllerParameters) -> list[str]:
        chosen, declared = self._instance.settings.start_controllers, self.declared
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
        topic = topics.join(self._instance.manager_namespace, diff_drive.CONTROLLER, "cmd_vel")
        stamped = endpoints.publisher(topic, TwistStamped)

        def send(command: TwistStamped) -> None:
            """Over DDS, it would reach the controller at a step that depends on wall time."""
            if self._engine.run.lockstep:
                self.host.deliver(topic, serialize_message(command))
            else:
                stamped.publish(command)

        def forward(twist: Twist) -> None:
            self._is_steered = True
            send(TwistStamped(header=header(self._engine.time_ns, ""), twist=twist))

        def stand_still(time_ns: int) -> None:
            """The controller publishes no odometry before its first command."""
            if not self._is_steered:
                send(TwistStamped(header=header(time_ns, "")))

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
