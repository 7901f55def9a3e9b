"""Random SDFormat worlds with a known answer: each part's pose is chosen first, and then written in some frame."""

import numpy as np
from scipy.spatial.transform import Rotation
from support.sdf import axis, box, collision, element, frame, include, joint, link, model, pose, write_world


class RandomWorld:
    """`expected` has the keys and the terms of `sdf_facts.py`. Poses are 4x4 matrices in the world."""

    def __init__(self, folder, seed):
        self._folder = folder
        self._random = np.random.default_rng(seed)
        self._files = 0
        self.expected = {}
        frames, parts = {"world": np.eye(4)}, []
        for index in range(2):
            parts.append(self._frame(f"spot{index}", frames, "world"))
            parts.append(self._model(f"model{index}", "", frames, "world", depth=0)[0])
        self.path = write_world(folder, *self._shuffled(parts))

    def _choice(self, options):
        return list(options)[self._random.integers(len(options))]

    def _shuffled(self, parts):
        return [parts[index] for index in self._random.permutation(len(parts))]

    def _somewhere(self):
        matrix = np.eye(4)
        matrix[:3, :3] = Rotation.from_quat(self._random.normal(size=4)).as_matrix()
        matrix[:3, 3] = self._random.uniform(-3, 3, 3)
        return matrix

    def _pose(self, X_WP, frames, X_WD):
        """In one of `frames` or in the default frame D, and in any notation."""
        base = self._choice(["", *frames]) if self._random.random() < 0.7 else ""
        X_BP = np.linalg.inv(frames.get(base, X_WD)) @ X_WP
        turn = Rotation.from_matrix(X_BP[:3, :3])
        numbers, notation = self._choice(
            [
                (turn.as_euler("xyz"), {}),
                (turn.as_euler("xyz", degrees=True), {"degrees": "true"}),
                (turn.as_quat(), {"rotation_format": "quat_xyzw"}),
            ]
        )
        return pose([*X_BP[:3, 3], *numbers], **notation, **({"relative_to": base} if base else {}))

    def _placed(self, key, frames, X_WD):
        X_WP = self._somewhere()
        self.expected[key] = {"pose": X_WP[:3].T.tolist()}
        return X_WP, self._pose(X_WP, frames, X_WD)

    def _frame(self, name, frames, own):
        carrier, X_WF = self._choice(frames), self._somewhere()
        attached = {} if carrier == own else {"attached_to": carrier}
        text = frame(name, self._pose(X_WF, frames, frames[carrier]), **attached)
        frames[name] = X_WF
        return text

    def _link(self, name, scoped, frames):
        X_WL, own = self._placed(f"link {scoped}", frames, frames["__model__"])
        frames[name] = X_WL
        shape = collision(box(), self._placed(f"collision {scoped} collision", frames, X_WL)[1])
        sensor = element("sensor", self._placed(f"sensor {scoped} imu", frames, X_WL)[1], name="imu", type="imu")
        return link(name, own, shape, sensor)

    def _joint(self, name, prefix, parent, child, frames):
        X_WJ, own = self._placed(f"joint {prefix}{name}", frames, frames[child])
        base, axis_W = self._choice(["", *frames]), self._somewhere()[:3, 0]
        self.expected[f"joint {prefix}{name}"] |= {"axis": axis_W.tolist(), "ends": [prefix + parent, prefix + child]}
        direction = axis(frames.get(base, X_WJ)[:3, :3].T @ axis_W, **({"expressed_in": base} if base else {}))
        frames[name] = X_WJ
        return joint(name, self._choice(["revolute", "prismatic"]), parent, child, own, direction)

    def _model(self, name, prefix, outer, outer_own, depth):
        """Its text, and the names of its links. Its frames join `outer`."""
        prefix, frames, links, parts = f"{prefix}{name}::", {"__model__": self._somewhere()}, [], []
        for index in range(self._random.integers(1, 4)):
            if index and depth < 2 and self._random.random() < 0.5:
                text, added = self._model(f"inner{index}", prefix, frames, "__model__", depth + 1)
            else:
                text, added = self._link(f"link{index}", f"{prefix}link{index}", frames), [f"link{index}"]
            parts += [text, self._frame(f"frame{index}", frames, "__model__")]
            if links and self._random.random() < 0.8:
                ends = self._shuffled([self._choice(links), self._choice(added)])
                parts.append(self._joint(f"joint{index}", prefix, *ends, frames))
            links += added
        placement = self._choice(frames) if self._random.random() < 0.4 else "__model__"
        placed = self._pose(frames[placement], outer, outer[outer_own])
        outer.update({f"{name}::{each}".removesuffix("::__model__"): X_WF for each, X_WF in frames.items()})
        return self._written(name, self._shuffled(parts), placed, placement), [f"{name}::{each}" for each in links]

    def _written(self, name, parts, placed, placement):
        """In place, or as an include."""
        if self._random.random() < 0.5:
            return model(name, placed, *parts, **({} if placement == "__model__" else {"placement_frame": placement}))
        self._files += 1
        path = self._folder / f"included{self._files}.sdf"
        path.write_text(element("sdf", model("other_name", pose("9 9 9 1 1 1"), *parts), version="1.11"))
        override = "" if placement == "__model__" else element("placement_frame", placement)
        return include(str(path), element("name", name), placed, override)
