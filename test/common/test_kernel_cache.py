"""The kernels' decorators and their disk cache, tried on a small kernel in new processes."""

import os
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest
from support.ray_worlds import World, random_spec, sweep

from sim_bridge.render import raycast

MODULE = """
from sim_bridge.common.jit import kernel

@kernel
def triple(value):
    return 3 * value
"""
CALL = "from small import triple; print(triple({}), 'loaded' if triple.stats.cache_hits else 'compiled')"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "small.py").write_text(MODULE)
    return tmp_path


def start(folder, code, **variables):
    inherited = {name: value for name, value in os.environ.items() if name != "NUMBA_CACHE_DIR"}
    environment = inherited | {"SIM_BRIDGE_CACHE": str(folder / "user"), "PYTHONDONTWRITEBYTECODE": "1"} | variables
    return subprocess.Popen(
        [sys.executable, "-c", code], cwd=folder, env=environment, stdout=subprocess.PIPE, text=True
    )


def finish(process):
    output, _ = process.communicate(timeout=300)
    assert process.returncode == 0
    return output.strip()


def call(folder, argument="2", **variables):
    return finish(start(folder, CALL.format(argument), **variables))


def test_kernel_is_loaded_until_its_file_changes(folder):
    assert [call(folder), call(folder)] == ["6 compiled", "6 loaded"]
    (folder / "small.py").write_text(MODULE.replace("3 *", "4 *"))
    assert call(folder) == "8 compiled"
    assert len(list((folder / "__pycache__").iterdir())) == 1


def test_edit_to_a_callee_in_the_folder_is_noticed(folder):
    callee = "from sim_bridge.common.jit import inline\n@inline\ndef factor():\n    return {}\n"
    (folder / "small.py").write_text("from extra import factor" + MODULE.replace("3", "factor()"))
    for factor in (3, 4):
        (folder / "extra.py").write_text(callee.format(factor))
        assert call(folder) == f"{2 * factor} compiled"


def test_another_version_of_mujoco_compiles_again(folder):
    call(folder)
    other = "import mujoco; mujoco.__version__ += '1'; " + CALL.format(2)
    assert [finish(start(folder, other)) for _ in range(2)] == ["6 compiled", "6 loaded"]


def test_numba_outside_the_required_range_is_named_with_the_way_out(folder):
    code = """
import numba, sim_bridge
numba.version_info = numba.version_info._replace(short=(9, 0))
try:
    sim_bridge.Simulation
except sim_bridge.SimBridgeError as error:
    print(error)
"""
    requirements = (Path(__file__).parents[2] / "requirements.txt").read_text().split()
    (required,) = (each for each in requirements if each.startswith("numba"))
    assert finish(start(folder, code)).endswith(f"pip install '{required}'")


def test_users_cache_serves_where_the_package_cannot_be_written(folder):
    (folder / "__pycache__").touch()  # a file in the folder's place stops root too
    assert [call(folder), call(folder)] == ["6 compiled", "6 loaded"]
    assert list((folder / "user").rglob("*.kernel"))


def test_kernel_runs_where_nothing_can_be_written(folder):
    (folder / "__pycache__").touch()
    (folder / "user").touch()
    assert call(folder) == "6 compiled"


def test_numba_cache_dir_is_the_only_folder_where_it_is_set(folder):
    call(folder)
    assert call(folder, NUMBA_CACHE_DIR=str(folder / "chosen")) == "6 compiled"
    assert list((folder / "chosen").glob("*.kernel"))


def test_damaged_entry_is_replaced(folder):
    call(folder)
    (entry,) = folder.rglob("*.kernel")
    entry.write_bytes(entry.read_bytes()[:-100])
    assert [call(folder), call(folder)] == ["6 compiled", "6 loaded"]


def test_processes_that_start_at_once_all_leave_sound_entries(folder):
    processes = [start(folder, CALL.format(argument)) for argument in ("2", "0.5", "2")]
    assert [finish(process).split()[0] for process in processes] == ["6", "1.5", "6"]
    assert [call(folder, "2"), call(folder, "0.5")] == ["6 loaded", "1.5 loaded"]


def kernels():
    modules = [module for name, module in sys.modules.items() if name.startswith("sim_bridge.render.raycast.")]
    found = {value for module in modules for value in vars(module).values() if numba.extending.is_jitted(value)}
    return [value for value in found if not value.targetoptions.get("no_cpython_wrapper")]


def test_warm_up_readies_every_kernel_and_none_holds_the_gil():
    raycast.warm_up()
    assert kernels()
    assert all(kernel.signatures and kernel.targetoptions["nogil"] for kernel in kernels())


def test_no_use_needs_a_kernel_that_warm_up_left_out():
    """An array that is read-only or strided in one case and not in another would compile its kernel twice."""
    raycast.warm_up()
    random = np.random.default_rng(0)
    patterns = [
        raycast.ScanPattern.grid(np.linspace(-1, 1, rows), np.linspace(0, 6, columns))
        for rows, columns in ((1, 1), (1, 800), (32, 100), (300, 1))
    ]
    patterns.append(raycast.ScanPattern.free(random.random((1, 500)), random.random((1, 500))))
    for world in (World.of(""), World(random_spec(random))):
        for pattern in patterns:
            world.scan(pattern, near=1, far=9, intensity=False)
            world.scan(pattern, *sweep(random, pattern.directions.shape[2]), carried=world.scene.visible)
        for colour, depth in ((True, True), (True, False), (False, True)):
            world.render(raycast.Lens(33, 20, 9, 9, 16, 10, orthographic=depth), colour=colour, depth=depth, far=9)
    assert {len(kernel.signatures) for kernel in kernels()} == {1}


def test_new_process_compiles_nothing_after_a_warm_up(folder):
    raycast.warm_up()
    code = """
from numba.core import event
from sim_bridge.render import raycast
with event.install_recorder("numba:compile") as recorder:
    raycast.warm_up()
print(len(recorder.buffer))
"""
    assert subprocess.check_output([sys.executable, "-c", code], cwd=folder, text=True, timeout=300).strip() == "0"
