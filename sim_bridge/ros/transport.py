"""Fast DDS settings under which images and clouds reach subscribers that have default settings."""

import logging
import os
import shutil
from pathlib import Path

PROFILE = Path(__file__).with_name("large_messages.xml")

_USER_SETTINGS = ("FASTRTPS_DEFAULT_PROFILES_FILE", "FASTDDS_DEFAULT_PROFILES_FILE", "FASTDDS_BUILTIN_TRANSPORTS")
_PROFILE_IN_WORKING_FOLDER = Path("DEFAULT_FASTRTPS_PROFILES.xml")
_SHARED_MEMORY = Path("/dev/shm")
_LEAST_FREE_BYTES = 160 * 2**20
"""The profile's segment for the node, another for the controller manager, and room for other processes."""

_logger = logging.getLogger(__name__)


def prefer_large_messages() -> None:
    """Select the shipped profile for this process and its children. Call it before `rclpy.init`.

    Nothing changes where the user has configured Fast DDS or chosen another middleware. Where shared memory is too
    small for the profile, as in a default Docker container, there is a warning instead.
    """
    if "fastrtps" not in (os.environ.get("RMW_IMPLEMENTATION") or "rmw_fastrtps_cpp"):
        return
    if any(os.environ.get(name) for name in _USER_SETTINGS) or _PROFILE_IN_WORKING_FOLDER.exists():
        return
    free = shutil.disk_usage(_SHARED_MEMORY).free if _SHARED_MEMORY.is_dir() else 0
    if free < _LEAST_FREE_BYTES:
        _logger.warning(
            "%s has %d MB free and large messages need %d MB, so best-effort subscribers may lose images and clouds. "
            "Subscribe as reliable, or enlarge it: docker run --shm-size=512m.",
            _SHARED_MEMORY,
            free // 2**20,
            _LEAST_FREE_BYTES // 2**20,
        )
        return
    os.environ["FASTRTPS_DEFAULT_PROFILES_FILE"] = str(PROFILE)
