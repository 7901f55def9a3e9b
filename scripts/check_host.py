"""Before `make env` downloads anything, say what this machine lacks for it. Uses the standard library alone."""

import importlib.util
import os
import platform
import shutil
import sys
import sysconfig

NEEDS = {
    "Linux on x86-64, which the ROS wheels are built for; elsewhere, install ROS 2 Jazzy and use colcon": (
        (sys.platform, platform.machine()) == ("linux", "x86_64")
    ),
    "Python 3.11 to 3.14; choose one with make PYTHON=python3.12": (3, 11) <= sys.version_info[:2] <= (3, 14),
    "Python's venv module: sudo apt install python3-venv": importlib.util.find_spec("ensurepip"),
    "Python's headers: sudo apt install python3-dev": os.path.exists(sysconfig.get_path("include") + "/Python.h"),
    "a C++ compiler: sudo apt install g++": shutil.which((os.environ.get("CXX") or "c++").split()[0]),
}

if __name__ == "__main__":
    sys.exit("\n".join("sim_bridge needs " + need for need, is_met in NEEDS.items() if not is_met) or 0)
