"""The numbers that a segmentation camera gives to the things of one scene."""

import re
from collections import Counter
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import NamedTuple

import numpy as np

from sim_bridge.devices.camera.settings import SegmentationSettings

_FIRST_UNLISTED = 256


class Item(NamedTuple):
    """Those shapes of one thing that are of one class. `ordinal` numbers the items of that class from 1."""

    name: str
    label: int
    category: str
    ordinal: int


class Legend:
    """Item 0 is the background. Others are numbered in the order of the scene, whether in view or not."""

    def __init__(self, shapes: Iterable[tuple[str, int] | None], settings: SegmentationSettings) -> None:
        """For each geom, its thing's name and its file's label, or None if the camera never sees it."""
        self._settings = settings
        self.items = [Item("", 0, "", 0)]
        self._unlisted: dict[str, int] = {}
        self._counts: Counter[int] = Counter()
        self._numbers: dict[tuple[str, int], int] = {}
        shapes = list(shapes)
        numbers = {shape: self._number(*shape) if shape else 0 for shape in dict.fromkeys(shapes)}
        self.item_of_geom = np.array([*(numbers[shape] for shape in shapes), 0], np.int32)
        """It ends with a 0, for the geom -1."""
        by_class = settings.by == "class"
        self.ids = np.array([each.label for each in self.items] if by_class else range(len(self.items)), np.int32)
        """By item, the value of its pixels."""
        self.names = [each.category if by_class else each.name for each in self.items]

    def _number(self, name: str, own_label: int) -> int:
        label, category = self._classify(name, own_label)
        if label and (name, label) not in self._numbers:
            self._counts[label] += 1
            self._numbers[name, label] = len(self.items)
            self.items.append(Item(name, label, category, self._counts[label]))
        return self._numbers.get((name, label), 0)

    def _classify(self, name: str, own_label: int) -> tuple[int, str]:
        classes = self._settings.classes.items()
        for category, each in classes:
            if any(fnmatchcase(name, pattern) for pattern in each.match or (category,)):
                return each.label, category
        if own_label or self._settings.unlabelled == "background":
            listed = (category for category, each in classes if each.label == own_label)
            return own_label, next(listed, str(own_label))
        category = re.sub(r"(?<=.)[ _-]*\d+$", "", name)
        return self._unlisted.setdefault(category, _FIRST_UNLISTED + len(self._unlisted)), category
