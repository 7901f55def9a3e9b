"""Building a ROS interface package against the wheels, and installing it beside them."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Mapping
from pathlib import Path

from sim_bridge.common.errors import SimBridgeError

SOURCES = Path(__file__).with_name("interfaces")
"""One ament_cmake package in each folder."""

_LOG_LINES_SHOWN = 30


def build_and_install(name: str, extra_files: Mapping[str, str]) -> None:
    """Install a package of SOURCES into this Python's prefix, with `extra_files` (name: text) in its Python package.

    The Python package appears last and whole, so an interrupted run leaves nothing that imports but does not work.
    """
    _check_toolchain(name)
    with tempfile.TemporaryDirectory(prefix=f"{name}-") as scratch:
        build, staged = Path(scratch, "build"), Path(scratch, "staged")
        settings = {
            "BUILD_TESTING": "OFF",
            "CMAKE_BUILD_TYPE": "Release",
            "CMAKE_INSTALL_PREFIX": staged,
            "CMAKE_PREFIX_PATH": sys.prefix,
            "CMAKE_PROJECT_INCLUDE": SOURCES / "repair_wheels.cmake",
            "Python3_EXECUTABLE": sys.executable,
            "PYTHON_INSTALL_DIR": "python",
        }
        definitions = [f"-D{key}={value}" for key, value in settings.items()]
        _cmake(name, scratch, "-S", str(SOURCES / name), "-B", str(build), "-G", "Ninja", *definitions)
        _cmake(name, scratch, "--build", str(build), "--target", "install")
        for file_name, text in extra_files.items():
            (staged / "python" / name / file_name).write_text(text)
        for folder in ("include", "lib", "share"):
            shutil.copytree(staged / folder, Path(sys.prefix, folder), dirs_exist_ok=True, copy_function=_replace_file)
        _replace_folder(staged / "python" / name, Path(sysconfig.get_path("platlib"), name))


def _check_toolchain(name: str) -> None:
    def has_compiler(variable: str, usual: str) -> bool:
        return shutil.which((os.environ.get(variable) or usual).split()[0]) is not None

    needs = {
        "a C compiler": has_compiler("CC", "cc"),
        "a C++ compiler": has_compiler("CXX", "c++"),
        "Python's headers": Path(sysconfig.get_path("include"), "Python.h").exists(),
    }
    if missing := [need for need, is_met in needs.items() if not is_met]:
        raise SimBridgeError(
            f"Building {name} needs {' and '.join(missing)}. On Debian or Ubuntu: sudo apt install g++ python3-dev"
        )


def _cmake(name: str, folder: str, *arguments: str) -> None:
    """Run the environment's own CMake, whether or not the environment is activated."""
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ.get("PATH", os.defpath)])
    result = subprocess.run(
        [sys.executable, "-m", "cmake", *arguments],
        cwd=folder,
        env={**os.environ, "PATH": path, "AMENT_PREFIX_PATH": sys.prefix},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    if result.returncode != 0:
        log = "\n".join(result.stdout.splitlines()[-_LOG_LINES_SHOWN:])
        raise SimBridgeError(f"Building {name} failed. Is the whole 'standalone' extra installed? CMake said:\n{log}")


def _replace_file(source: str, target: str) -> None:
    """Writing over a library would crash the processes that have it loaded, so the old file is unlinked."""
    Path(target).unlink(missing_ok=True)
    shutil.copy2(source, target)


def _replace_folder(source: Path, target: Path) -> None:
    with tempfile.TemporaryDirectory(dir=target.parent) as scratch:
        draft = shutil.copytree(source, Path(scratch, "new"))
        if target.exists():
            target.rename(Path(scratch, "old"))
        draft.rename(target)
