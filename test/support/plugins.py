"""Distributions that offer devices, laid out as pip would install them."""

import itertools
import os

_NUMBERS = itertools.count()


def offer_plugin(tmp_path, monkeypatch, text, **classes):
    """Puts `devices-N` on the path, here and in subprocesses. `classes` of the module `text` are its entry points."""
    number = next(_NUMBERS)
    folder = tmp_path / f"site{number}"
    info = folder / f"devices_{number}-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: devices-{number}\nVersion: 1\n")
    entries = (f"{name} = offered{number}:{kind}\n" for name, kind in classes.items())
    (info / "entry_points.txt").write_text("[sim_bridge.devices]\n" + "".join(entries))
    (folder / f"offered{number}.py").write_text(text)
    monkeypatch.syspath_prepend(folder)
    monkeypatch.setenv("PYTHONPATH", str(folder), prepend=os.pathsep)
