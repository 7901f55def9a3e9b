"""SDFormat's named frames: where each is, and which link it moves with."""

from sim_bridge.common.errors import SimBridgeError, suggest
from sim_bridge.common.frames import Pose
from sim_bridge.common.limits import MAX_MODEL_DEPTH
from sim_bridge.common.notes import Notes
from sim_bridge.description.linkage import WORLD
from sim_bridge.formats.elements import Element
from sim_bridge.formats.sdf.values import IDENTITY, read_pose, relative_to
from sim_bridge.formats.urdf.links import read_origin

MODEL = "__model__"
_NAMED = ("link", "model", "frame", "joint")
"""Before version 1.7 a joint could have a link's name. The name then stands for the earlier kind."""
_POSES_OF_ATTACHMENTS = (
    "(link | joint)/*[self::visual or self::collision or self::sensor or self::light]/pose[@relative_to]"
)


class Scope:
    """The frames of a world, a model or a URDF, seen from its own frame S. Those of nested models have `::` names."""

    def __init__(self, element: Element, depth: int = 1) -> None:
        if depth > MAX_MODEL_DEPTH:
            raise element.place.error(f"models are nested deeper than the limit of {MAX_MODEL_DEPTH}.")
        self.element = element
        self._depth = depth
        self._own = WORLD if element.tag == "world" else MODEL
        self._members: dict[str, Element] = {}
        self._nested: dict[str, Scope] = {}
        self._poses = {self._own: IDENTITY}
        self._links: dict[str, str] = {}
        self._urdf_joints: dict[str, Element] = {}
        """By child link."""
        robots = [element] if element.tag == "robot" else list(element.all("robot"))
        for tag in _NAMED:
            members = [] if element.tag == "robot" else list(element.all(tag))
            for robot in robots:
                members += [*robot.all(tag), *robot.all(f"gazebo/{tag}")]
            for member in members:
                self._enter(member)
        for joint in (each for robot in robots for each in robot.all("joint")):
            self._urdf_joints[joint.child("child").require("link")] = joint

    def _enter(self, member: Element) -> None:
        name = member.require("name")
        if name == WORLD and member.tag == "joint":  # older files may name a joint so, and still mean the world
            return
        other = self._members.setdefault(name, member)
        if other is not member and (member.tag != "joint" or other.tag == "joint"):
            raise member.place.error(f"{member.tag} '{name}' is already defined at {other.place}. Rename one.")

    def nested(self, name: str) -> "Scope":
        if name not in self._nested:
            self._nested[name] = Scope(self._members[name], self._depth + 1)
        return self._nested[name]

    def frame(self, name: str, user: Element) -> Pose:
        """X_SF. `user` is the element that names it, for an error."""
        name = self._unscoped(name)
        steps: dict[str, Pose] = {}
        while name not in self._poses:
            if name in steps:
                raise _cycle(user, "poses are relative to", [*steps], name)
            base, steps[name] = self._step(name, user)
            user, name = self._members.get(name, user), base
        X_SF = self._poses[name]
        for each in reversed(steps):
            X_SF = self._poses[each] = steps[each] if X_SF is IDENTITY else X_SF @ steps[each]
        return X_SF

    def check_frames(self) -> None:
        """Raises SimBridgeError for a `<frame>` that cannot be resolved, though nothing may use it."""
        for frame in self.element.all("frame"):
            self.frame(frame.get("name"), frame)
            self.link_of(frame.get("name"), frame)

    def drop_unknown_frames(self, notes: Notes) -> None:
        """Gazebo loads a shape, a sensor or a light whose pose names no frame of its model, and ignores that name."""
        for pose in map(self.element.of, self.element.node.xpath(_POSES_OF_ATTACHMENTS)):
            if (name := pose.get("relative_to").strip()) and not self._has(name):
                owner = pose.parent.parent
                text = f"<pose> refers to '{name}', which is no frame of model '{self.element.get('name')}'. As in "
                text += f"Gazebo, it is relative to {owner.tag} '{owner.get('name')}'. {suggest(name, self._members)}"
                notes.add("warning", pose.place, text)
                del pose.node.attrib["relative_to"]

    def _has(self, name: str) -> bool:
        name = self._unscoped(name)
        if name == self._own or name in self._members:
            return True
        model, _, inner = name.partition("::")
        return model in self._members and self._members[model].tag == "model" and self.nested(model)._has(inner)

    def pose_in(self, X_SA: Pose, element: Element) -> Pose:
        """X_AE, for an element whose pose is by default in frame A."""
        if not (base := relative_to(element)):
            return read_pose(element)
        return X_SA.inverse() @ self.frame(base, element.child("pose")) @ read_pose(element)

    def placement(self) -> Pose:
        """The frame that this model's `<pose>` places."""
        return self.frame(self.element.get("placement_frame") or MODEL, self.element)

    def link_of(self, name: str, user: Element) -> str:
        """The link that a frame moves with, or `WORLD`."""
        name = self._unscoped(name)
        seen: dict[str, None] = {}
        while name not in self._links:
            if name in seen:
                raise _cycle(user, "frames are attached to", [*seen], name)
            member = self._members.get(name)
            if (name == WORLD and member is None) or (member and member.tag == "link"):
                self._links[name] = name
            elif name == MODEL == self._own or (member and member.tag != "model"):
                seen[name] = None
                user, name = member or self.element, self._carrier(member)
            else:
                model, inner = (name, MODEL) if member else self._split(name, user)
                link = self.nested(model).link_of(inner, user)
                self._links[name] = link if link == WORLD else f"{model}::{link}"
        self._links.update(dict.fromkeys(seen, self._links[name]))
        return self._links[name]

    def canonical(self) -> str:
        """The link, or the nested model, that carries this model's frame. Empty where it has neither."""
        if named := self.element.get("canonical_link").strip():
            return named
        members = (name for name, each in self._members.items() if each.tag in ("link", "model"))
        return next((name for name in members if name not in self._urdf_joints), "")

    def _carrier(self, member: Element | None) -> str:
        """What a frame, a joint or, for None, the model's own frame is attached to."""
        if member is None:
            return self.canonical() or WORLD
        if member.tag == "frame":
            return member.get("attached_to").strip() or self._own
        return self._unscoped(member.child("child").get("link") or member.child("child").text)

    def _unscoped(self, name: str) -> str:
        """Gazebo Classic lets a model put its own name before that of its link."""
        own = self.element.get("name")
        is_plain = name in self._members or own in self._members or self._own == WORLD
        return name if is_plain else name.removeprefix(f"{own}::")

    def _step(self, name: str, user: Element) -> tuple[str, Pose]:
        """The frame B that frame F is given in, and X_BF."""
        member = self._members.get(name)
        if member is None:
            model, inner = self._split(name, user)
            return model, self.nested(model).frame(inner, user)
        if joint := self._urdf_joints.get(name) if member.tag == "link" else None:
            return joint.child("parent").require("link"), read_origin(joint)
        if member.tag == "link" and member.parent.tag == "robot":
            return relative_to(member.parent) or MODEL, IDENTITY
        X_BF = read_pose(member)
        if member.get("placement_frame"):
            X_BF = X_BF @ self.nested(name).placement().inverse()
        return relative_to(member) or (self._carrier(member) if member.tag in ("frame", "joint") else self._own), X_BF

    def _split(self, name: str, user: Element) -> tuple[str, str]:
        model, _, inner = name.partition("::")
        if not (inner and model in self._members and self._members[model].tag == "model"):
            raise user.place.error(
                f"<{user.tag}> refers to '{name}', which is no link, joint, frame or model of {self.element.tag} "
                f"'{self.element.get('name')}'. {suggest(name, self._members)}"
            )
        return model, inner


def _cycle(user: Element, what: str, names: list[str], again: str) -> SimBridgeError:
    cycle = [*names[names.index(again) :][:20], again]
    return user.place.error(f"{what} one another in a cycle: {' -> '.join(cycle)}. Break it.")
