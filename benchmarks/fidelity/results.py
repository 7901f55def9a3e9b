"""What a check gives: figures with their targets, and plots."""

import math
from dataclasses import dataclass
from pathlib import Path

from matplotlib.figure import Figure


@dataclass(frozen=True)
class Result:
    """A figure with neither bound is there for context. NaN meets no target."""

    name: str
    value: float
    unit: str
    above: float = -math.inf
    below: float = math.inf

    @property
    def is_met(self) -> bool:
        return self.above < self.value < self.below

    def __str__(self) -> str:
        bounds = (("above", self.above), ("below", self.below))
        target = " and ".join(f"{word} {bound:.4g}" for word, bound in bounds if math.isfinite(bound))
        verdict = f"{target}: {'met' if self.is_met else 'MISSED'}" if target else ""
        return f"{self.name:<68}{self.value:>9.4g} {self.unit:<8}{verdict}".rstrip()


def new_plot(height_inches: float) -> Figure:
    """As wide as a page of the docs."""
    return Figure(figsize=(9, height_inches), layout="constrained")


def save_plot(plot: Figure, folder: Path, name: str) -> None:
    """As `fidelity_<name>.png`."""
    plot.savefig(folder / f"fidelity_{name}.png", dpi=90, metadata={"Software": None}, pil_kwargs={"optimize": True})
