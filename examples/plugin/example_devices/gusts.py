"""A force in plain Python, at its own rate: random gusts that push a link."""

from sim_bridge.plugin import Device, Mount, NonNegative, Rate, Settings


class GustSettings(Settings):
    stddev: NonNegative = 1
    """Of the force along each level axis, in newtons."""
    rate: Rate = 10
    """How often the force changes, in Hz."""


class Gusts(Device):
    kind = "gusts"
    Settings = GustSettings

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        self.wrench = self.add_held_wrench()
        self.call_at(self.settings.rate, self._change)

    def _change(self) -> None:
        self.wrench["force"][:2] = self.settings.stddev * self.noise(self.scene.time_ns, (2,))
