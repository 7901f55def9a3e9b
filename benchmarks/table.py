"""The rows of the speed table, as Markdown and as a plot."""

import re
from dataclasses import dataclass
from pathlib import Path

import matplotlib.pyplot as plt

_BLOCK = re.compile(r"(?<=<!-- make bench -->\n).*(?=<!-- end -->)", re.DOTALL)


@dataclass(frozen=True)
class Row:
    """`value` is what is judged: at least `least`, or at most `most`. None where it could not be measured."""

    work: str
    figures: str
    value: float | None
    unit: str = "×"
    least: float | None = None
    most: float | None = None

    @property
    def margin(self) -> float | None:
        """Above 1 where the target is met."""
        if not self.value or not (self.least or self.most):
            return None
        return self.value / self.least if self.least else (self.most or 0) / self.value

    def __str__(self) -> str:
        target = f"≥ {self.least:g}{self.unit}" if self.least else f"≤ {self.most:g}{self.unit}" if self.most else ""
        result = "not measured" if self.value is None else f"{self.value:,.{0 if self.value >= 100 else 2}f}{self.unit}"
        missed = " (missed)" if self.margin is not None and self.margin < 1 else ""
        return f"| {self.work} | {self.figures} | {result}{missed} | {target} |"


def write(rows: list[Row], machine: str, page: Path, picture: Path) -> None:
    """Replaces the page's table, and draws each result over its target."""
    lines = [machine, "", "| Work | Figures | Result | Target |", "|---|---|---|---|", *map(str, rows), ""]
    page.write_text(_BLOCK.sub(lambda _: "\n".join(lines), page.read_text()))
    judged = [row for row in reversed(rows) if row.margin is not None]
    margins = [row.margin or 0 for row in judged]
    figure, axes = plt.subplots(figsize=(9, 0.3 * len(judged) + 1), layout="constrained")
    colours = ["tab:blue" if margin >= 1 else "tab:red" for margin in margins]
    axes.barh([row.work.replace("`", "") for row in judged], margins, color=colours)
    axes.axvline(1, color="black", linewidth=1)
    axes.set(xlabel="Margin over the target, which is the line", xlim=(0, 5), ymargin=0.01)
    axes.tick_params(axis="y", labelsize=8)
    figure.savefig(picture, dpi=90)
