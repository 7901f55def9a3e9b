"""One robot's part of the panel: its base, joints, grippers, thrusters and cameras."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import viser

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.limits import MAX_COMMAND
from sim_bridge.devices.gripper import Holder, grip
from sim_bridge.devices.thruster import ThrustSource
from sim_bridge.engine.instance import Instance
from sim_bridge.engine.servos import Servo
from sim_bridge.plugin import Sensor
from sim_bridge.web import driving
from sim_bridge.web.playback import Command, Playback
from sim_bridge.web.readings import is_camera

_MOTIONS = {"linear": ("Forward (m/s)", 2.0), "angular": ("Turn (rad/s)", 3.0), "lateral": ("Left (m/s)", 2.0)}
_UNITS = {"position": ("rad", "m"), "velocity": ("rad/s", "m/s"), "effort": ("N·m", "N")}
_USUAL_REACH = {"position": math.pi, "velocity": 20.0, "effort": 10.0}
_BUTTONS = (viser.GuiButtonHandle, viser.GuiButtonGroupHandle)
_HANDS_OFF_S = 1.0
"""How long an input that a person has touched is not overwritten."""
_THRUST_IN_WEIGHTS = 2.0


def on_input(handle: Any, act: Callable[[Any], None]) -> None:
    """Calls it with each value that a person gives, in order. The program's own changes call nothing."""

    async def changed(event: viser.GuiEvent[Any]) -> None:
        if event.client_id is not None:
            act(handle.value)

    (handle.on_click if isinstance(handle, _BUTTONS) else handle.on_update)(changed)


class RobotControls:
    """Each input shows what is in force, whoever commanded it."""

    def __init__(self, gui: viser.GuiApi, playback: Playback, instance: Instance) -> None:
        self._gui, self._playback, self._instance = gui, playback, instance
        self.images: dict[Sensor, viser.GuiImageHandle] = {}
        self._folders: list[Any] = []
        self._refreshers: list[Callable[[], None]] = []
        self._twist: dict[str, Any] = {}
        devices = instance.devices
        if cameras := [each for each in instance.sensors if is_camera(each)]:
            self._add_cameras(cameras)
        self._section("Drive", self._add_drive, [names] if (names := driving.motions(instance)) else [])
        self._section("Joints", self._add_joint, [each for each in instance.servos.items() if _interface(each[1])])
        self._section("Grippers", self._add_gripper, [each for each in devices if isinstance(each, Holder)])
        self._section("Thrusters", self._add_thruster, [each for each in devices if isinstance(each, ThrustSource)])

    def refresh(self) -> None:
        for refresh in self._refreshers:
            refresh()

    def stop_driving(self) -> None:
        """For when nobody has the sliders before them any more."""
        if any(slider.value for slider in self._twist.values()):
            self._stop()

    def remove(self) -> None:
        self.stop_driving()
        for folder in self._folders:
            folder.remove()

    def _section(self, title: str, add: Callable[[Any], None], items: list[Any]) -> None:
        if items:
            self._folders.append(self._gui.add_folder(title))
            with self._folders[-1]:
                for item in items:
                    add(item)

    def _ask(self, command: Command) -> None:
        def if_still_there() -> None:
            if self._instance.scene is not self._playback.engine.scene:
                raise SimBridgeError(f"Robot '{self._instance.name}' has been deleted.")
            command()

        self._playback.ask(if_still_there)

    def _link(self, handle: Any, read: Callable[[], Any], write: Callable[[Any], object]) -> None:
        touched_at = -math.inf

        def act(value: Any) -> None:
            nonlocal touched_at
            touched_at = time.monotonic()
            self._ask(partial(write, value))

        def refresh() -> None:
            is_settled = time.monotonic() > touched_at + _HANDS_OFF_S and not self._playback.is_busy
            if is_settled and handle.value != (value := read()):
                handle.value = value

        on_input(handle, act)
        self._refreshers.append(refresh)

    def _slider(self, label: str, low: float, high: float, read: Callable[[], float], write: Any) -> Any:
        digits = 2 - math.floor(math.log10(max(high - low, 1e-6)))
        low, high = (
            math.ceil(round(low * 10**digits, 6)) / 10**digits,
            math.floor(round(high * 10**digits, 6)) / 10**digits,
        )

        def shown() -> float:
            return float(np.clip(round(np.nan_to_num(read()), digits), low, high))

        slider = self._gui.add_slider(label, low, max(low, high), 10.0**-digits, shown(), marks=())
        self._link(slider, shown, lambda value: write(_checked(label, value, low, high)))
        return slider

    def _add_cameras(self, cameras: list[Sensor]) -> None:
        window = self._gui.add_panel()
        self._folders.append(window)
        with window.add_tab("Cameras"):
            for camera in cameras:
                label, blank = f"{camera.link}: {camera.tag.kind}", np.zeros((180, 240, 3), np.uint8)
                self.images[camera] = self._gui.add_image(blank, label=label, format="jpeg")
        window.float(x=15, y=-15, width=260)

    def _add_drive(self, names: list[str]) -> None:
        for name in names:
            label, most = _MOTIONS[name]
            self._twist[name] = self._gui.add_slider(label, -most, most, 0.05, 0.0, marks=())
            on_input(self._twist[name], lambda _: self._drive())
        on_input(self._gui.add_button("Stop"), lambda _: self._stop())

    def _drive(self) -> None:
        given = {name: slider.value for name, slider in self._twist.items()}

        def command() -> None:
            twist = {
                name: _checked(name, value, -_MOTIONS[name][1], _MOTIONS[name][1]) for name, value in given.items()
            }
            driving.drive(self._playback, self._instance, twist)

        self._ask(command)

    def _stop(self) -> None:
        for slider in self._twist.values():
            slider.value = 0.0
        self._drive()

    def _add_joint(self, item: tuple[str, Servo]) -> None:
        name, servo = item
        instance, joint, interface = self._instance, servo.design.joint, _interface(servo)
        limits = {"position": (joint.lower, joint.upper), "velocity": (-joint.velocity, joint.velocity)}
        low, high = limits.get(interface, servo.force_range)
        if not high - low < MAX_COMMAND:
            low, high = -_USUAL_REACH[interface], _USUAL_REACH[interface]
        label = f"{name} ({_UNITS[interface][joint.type == 'prismatic']})"

        def read() -> float:
            position = instance.scene.data.qpos[instance.qpos_of[name]]
            return float(servo.commanded().get(interface, position if interface == "position" else 0.0))

        def write(value: float) -> None:
            if driving.is_claimed(instance, name):
                raise SimBridgeError(f"Joint '{name}' is claimed by a controller.")
            servo.command({interface: value})

        slider = self._slider(label, low, high, read, write)

        def tell_of_claim() -> None:
            slider.disabled = driving.is_claimed(instance, name)
            slider.label = f"{label}: claimed by a controller" if slider.disabled else label

        self._refreshers.append(tell_of_claim)

    def _add_gripper(self, gripper: Holder) -> None:
        box = self._gui.add_checkbox(gripper.link, False)
        self._link(
            box,
            lambda: bool(gripper.record["state"] != grip.OPEN),
            lambda is_on: gripper.close() if is_on else gripper.open(),
        )

        def tell_of_load() -> None:
            box.label = f"{gripper.link} holds {load}" if (load := gripper.holding) else gripper.link

        self._refreshers.append(tell_of_load)

    def _add_thruster(self, thruster: ThrustSource) -> None:
        usual = _THRUST_IN_WEIGHTS * 9.81 * self._instance.blueprint.mass
        low, high = (float(thruster.record[name]) for name in ("least", "most"))
        high = high if math.isfinite(high) else max(low, 0.0) + usual
        low = low if math.isfinite(low) else min(high, 0.0) - usual
        label = f"{getattr(thruster.settings, 'joint_name', thruster.link)} (N)"
        self._slider(label, low, high, lambda: float(thruster.record["force"]), thruster.set_force)


def _interface(servo: Servo) -> str:
    """The one that a slider commands."""
    return next((each for each in _UNITS if each in servo.design.interfaces), "")


def _checked(label: str, value: float, low: float, high: float) -> float:
    if not math.isfinite(value):
        raise SimBridgeError(f"{label} is {value}: it should be a finite number.")
    return min(max(float(value), low), high)
