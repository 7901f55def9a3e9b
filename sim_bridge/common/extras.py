"""Libraries that only some users need. setup.py lists each extra's."""

import importlib

from sim_bridge.common.errors import SimBridgeError

_MODULES = {"web": ("viser",), "record": ("mcap", "rosbags"), "video": ("av",)}


def require_extra(extra: str, purpose: str) -> None:
    """Raises SimBridgeError, with the command that installs them, unless its libraries can be imported."""
    for module in _MODULES[extra]:
        try:
            importlib.import_module(module)
        except ImportError as error:
            raise SimBridgeError(
                f"{purpose} needs {module}, which cannot be imported: {error}. "
                f"In sim_bridge's folder, run: pip install '.[{extra}]'"
            ) from None
