"""The name and the meaning of each setting, read from the text of settings.py.

The launch file imports this in ROS's own Python, which may have none of our dependencies.
"""

import ast
import itertools
from pathlib import Path

SINGULARS = {"package_paths": "package_path", "xacro_args": "xacro_arg"}
"""Second names, which read better on a flag that is repeated."""

_GROUPS = ("RunInputs", "RunSettings", "RobotSettings")
"""The classes whose fields are flags, launch arguments and ROS parameters. A shared name is the earlier one's."""
_FILE_ONLY = ("version", "robots", "description")


def declared_settings() -> dict[str, tuple[str, str]]:
    """By its name, each setting's class and docstring."""
    module = ast.parse(Path(__file__).with_name("settings.py").read_bytes())
    classes = {node.name: node for node in module.body if isinstance(node, ast.ClassDef)}
    found: dict[str, tuple[str, str]] = {}
    for group in _GROUPS:
        for statement, following in itertools.pairwise([*classes[group].body, None]):
            match statement:
                case ast.AnnAssign(target=ast.Name(id=name)) if name not in _FILE_ONLY:
                    text = ast.literal_eval(following.value) if isinstance(following, ast.Expr) else ""
                    found.setdefault(name, (group, " ".join(text.split())))
    return found
