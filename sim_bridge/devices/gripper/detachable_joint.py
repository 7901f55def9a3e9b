"""Gazebo's DetachableJoint."""

from collections.abc import Iterable

from sim_bridge.devices.gripper import grip
from sim_bridge.devices.gripper.holder import Holder, is_free
from sim_bridge.plugin import DeviceTag, Fields, GazeboPlugin, Mount, Settings, TopicName, suggest

_OWN_MODEL = "__model__"
_REPORT_HZ = 10.0


class DetachableSettings(Settings):
    """Fixes a link to `<parent_link>` where it is, from the start or from when its model is spawned."""

    child_model: str
    """A model of the world, a nested one, or `__model__` for its own."""
    child_link: str
    """In that model."""
    topic: TopicName
    """Or `detach_topic`, for a `std_msgs/Empty`. By default `/model/{model}/detachable_joint/detach`."""
    attach_topic: TopicName
    """By default `attach` beside that default."""
    output_topic: TopicName
    """A latched `std_msgs/String`, `attached` or `detached`. By default `/model/CHILD/detachable_joint/state`."""
    suppress_child_warning: bool = False
    """Whether to say nothing of a model that is not there yet."""


class DetachableJoint(Holder):
    """`gz::sim::systems::DetachableJoint`."""

    kind = "detachable_joint"
    Settings = DetachableSettings
    has_isaac_tag = False
    gazebo_plugins = ("detachablejoint",)

    @classmethod
    def from_gazebo_plugin(cls, plugin: GazeboPlugin) -> Iterable[DeviceTag]:
        own, child = plugin.own("/model/{model}/detachable_joint"), plugin.element.child("child_model").text
        values = plugin.values(without=["parent_link", "detach_topic"]) | {
            "topic": plugin.remap(plugin.value("detach_topic", "topic", default=f"{own}/detach")),
            "attach_topic": plugin.remap(plugin.value("attach_topic", default=f"{own}/attach")),
            "output_topic": plugin.remap(
                plugin.value("output_topic", default=f"/model/{child}/detachable_joint/state")
            ),
        }
        inner = plugin.element.scope + ("" if child == _OWN_MODEL else f"{child}::")
        if any(name.startswith(inner) for name in plugin.links):
            values["child_model"] = f"{_OWN_MODEL}::{inner}".removesuffix("::")
        return [plugin.tag(cls.kind, link=plugin.link("parent_link"), **values)]

    def __init__(self, mount: Mount) -> None:
        super().__init__(mount)
        settings = self.settings
        model, _, nested = settings.child_model.partition("::")
        self._model = self.robot.name if model == _OWN_MODEL else model
        self._link = f"{nested}::{settings.child_link}".removeprefix("::")
        self.listen(settings.topic, "std_msgs/Empty", lambda _: self.open())
        self.listen(settings.attach_topic, "std_msgs/Empty", lambda _: self.close())
        self.publish_state(
            settings.output_topic,
            "std_msgs/String",
            self._fields,
            rate_hz=_REPORT_HZ,
            version=self._fields,
            latched=True,
        )

    def reset(self) -> None:
        self.record["state"] = grip.CLOSED
        super().reset()

    def arranged(self) -> None:
        if self.record["state"] != grip.CLOSED:
            return
        if (body := self._find_load()) is not None:
            self._take(body)
        elif not self.settings.suppress_child_warning:
            self.note("warning", f"{self} waits for the model '{self._model}', which is not in the world.")

    def held_bodies(self) -> list[int]:
        """What is fixed in the world stays there, and its own model moves as a whole anyway."""
        is_other = self._model != self.robot.name
        return [body for body in super().held_bodies() if is_other and is_free(self.scene.model, body)]

    def _fields(self) -> Fields:
        return {"data": "attached" if self.holding else "detached"}

    def _find_load(self) -> int | None:
        """A static model has one body for all its links."""
        model, prefix = self.scene.model, f"{self._model}/"
        bodies = {model.body(body).name: body for body in range(model.nbody)}
        links = [name.removeprefix(prefix) for name in bodies if name.startswith(prefix)]
        if links and self.robot.body_name(self._link) not in links:
            raise self.tag.raw.locate(("child_link",)).error(
                f"child_link is '{self._link}', which is not a link of '{self._model}'. {suggest(self._link, links)}"
            )
        return bodies.get(prefix + self.robot.body_name(self._link), bodies.get(self._model))
