"""The manual's examples: each command of a shell block, and each other block as a whole."""

import re
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
_BLOCK = re.compile(r"(?:`([\w.]+)`:\n\n)?^ *```(\w*)\n(.*?)^ *```", re.MULTILINE | re.DOTALL)
_INLINE_COMMAND = re.compile(r"`((?:pytest |python -m benchmarks)[^`]*)`")


class Example(NamedTuple):
    page: str
    language: str
    text: str
    file: str
    """The name under which the page says to save it, if any."""

    def __str__(self):
        return f"{self.page} {self.language} {self.file or self.text}"


def examples_of(page):
    text = page.read_text()
    for file, language, block in _BLOCK.findall(text):
        commands = (" ".join(line.partition(" # ")[0].split()) for line in block.replace("\\\n", "").splitlines())
        for each in commands if language == "sh" else [block]:
            yield Example(page.name, language, each, file)
    for command in _INLINE_COMMAND.findall(text):
        yield Example(page.name, "sh", " ".join(command.split()), "")


EXAMPLES = [example for page in PAGES for example in examples_of(page)]
