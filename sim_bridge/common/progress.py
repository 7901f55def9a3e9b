"""How long work shows that it is going on."""

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn


def progress_bars(*, counted: bool = False) -> Progress:
    """On standard error. Descriptions are plain text, so they may hold users' names."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(), *[MofNCompleteColumn()] * counted
    return Progress(*columns, TimeElapsedColumn(), console=Console(stderr=True, highlight=False))
