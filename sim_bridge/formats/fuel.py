"""Downloads Fuel models into Gazebo's cache. Nothing else in the package downloads anything."""

import http.client
import shutil
import tempfile
import urllib.error
import urllib.request
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rich.progress import Progress

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.fuel_cache import FuelUri, cache_folders
from sim_bridge.common.limits import MAX_FUEL_BYTES, MAX_FUEL_MODELS
from sim_bridge.common.packages import Packages
from sim_bridge.common.progress import progress_bars
from sim_bridge.common.settings import RobotSettings, RunSettings
from sim_bridge.formats.fuel_archive import unpack
from sim_bridge.formats.loading import missing_fuel_uris
from sim_bridge.formats.maps import is_map

_PATIENCE_S = 30
_CHUNK_BYTES = 2**16
_LONGEST_LINK = 2**14
_REFUSALS = {
    401: "it is private. Download it with `gz fuel download` and your access token",
    404: "the server has no such owner, name or version",
}


class _UnreachableError(SimBridgeError):
    """No other model of that server would come either."""


def fetch(run: RunSettings, robots: Sequence[RobotSettings]) -> list[Path]:
    """Downloads what the world and the robots lack, then what that lacks in turn. Gives the new folders.

    A model that fails does not stop the rest. At the end, one SimBridgeError lists all that failed.
    """
    files = [run.handed_down(robot) for robot in robots]
    if run.world:
        files.insert(0, run.handed_down(RobotSettings(description=run.world, xacro_args=run.xacro_args)))
    outcomes: dict[FuelUri, Path | SimBridgeError | None] = {}
    with progress_bars() as progress:
        while True:
            lacking = list(dict.fromkeys(uri for file in files for uri in _lacking(file)))
            wanted = [model for model in dict.fromkeys(map(_whole, lacking)) if model not in outcomes]
            if not wanted:
                break
            if len(outcomes) + len(wanted) > MAX_FUEL_MODELS:
                raise SimBridgeError(f"It needs more Fuel models than the limit of {MAX_FUEL_MODELS:,}.")
            for model in wanted:
                same_server = (outcome for other, outcome in outcomes.items() if other.host == model.host)
                unreachable = next((each for each in same_server if isinstance(each, _UnreachableError)), None)
                try:
                    outcomes[model] = None if model.cached() else unreachable or _download(model, progress)
                except SimBridgeError as error:
                    outcomes[model] = error
    if lacking:
        errors = {model: outcome for model, outcome in outcomes.items() if isinstance(outcome, SimBridgeError)}
        lines = (f"  {uri}: {errors.get(_whole(uri), 'the model has no such file')}." for uri in lacking)
        raise SimBridgeError("\n".join(["These could not be fetched:", *lines]))
    return [outcome for outcome in outcomes.values() if isinstance(outcome, Path)]


def _lacking(file: RobotSettings) -> list[str]:
    location = file.description
    if (itself := FuelUri.parse(location)) and not itself.cached():
        return [location]
    path = Packages(Path.cwd(), file.package_paths).resolve_model(location) if "://" in location else Path(location)
    if path.is_file() and is_map(path):
        return []
    return missing_fuel_uris(path, file.package_paths, file.xacro_args)


def _whole(uri: str) -> FuelUri:
    parsed = FuelUri.parse(uri)
    assert parsed
    return replace(parsed, file="")


def _download(model: FuelUri, progress: Progress) -> Path:
    """The folder appears in the cache whole, or not at all."""
    cache = cache_folders()[0]
    try:
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache, prefix=".draft") as scratch:
            archive, draft = Path(scratch, "archive"), Path(scratch, "model")
            model = replace(model, version=_receive(model, archive, progress))
            unpack(archive, draft, model)
            folder = model.home() / str(model.version)
            folder.parent.mkdir(parents=True, exist_ok=True)
            if not model.cached():
                shutil.rmtree(folder, ignore_errors=True)  # what a download by Gazebo left unfinished
                draft.rename(folder)
    except OSError as error:
        raise SimBridgeError(f"it cannot be written to {cache}: {error.strerror}") from None
    return folder


def _receive(model: FuelUri, archive: Path, progress: Progress) -> int:
    """Writes the archive, and gives its version. The server answers with it, or with a link to it as plain text."""
    route = quote(f"{model.owner}/{model.kind}/{model.name}/{model.version or 'tip'}/{model.name}.zip")
    try:
        response = _open(f"{model.scheme}://{model.present_host}/1.0/{route}?link=true")
        version = response.headers.get("X-Ign-Resource-Version", "").strip()
        if response.headers.get("Content-Type", "").startswith("text/plain"):
            with response:
                link = response.read(_LONGEST_LINK).decode().strip()
            response = _open(link)
        with response, archive.open("wb") as file:
            size = response.length
            task = progress.add_task(f"{model.owner}/{model.name}", total=size)
            while chunk := response.read(_CHUNK_BYTES):
                if max(size or 0, file.tell() + len(chunk)) > MAX_FUEL_BYTES:
                    raise SimBridgeError(f"its archive is larger than the limit of {MAX_FUEL_BYTES // 2**20:,} MiB")
                progress.advance(task, file.write(chunk))
            if size and file.tell() < size:
                raise SimBridgeError(f"the download broke off after {file.tell():,} of {size:,} bytes")
            progress.update(task, total=file.tell())
    except (http.client.HTTPException, ConnectionError, TimeoutError, ValueError) as error:
        raise SimBridgeError(f"the download failed: {error}") from None
    return model.version or (int(version) if version.isdecimal() and len(version) < 10 else 0) or 1


def _open(url: str) -> Any:
    """By HTTP or HTTPS only, wherever a link or a redirection points."""
    opener = urllib.request.OpenerDirector()
    for handler in (
        urllib.request.ProxyHandler(),
        urllib.request.HTTPHandler(),
        urllib.request.HTTPSHandler(),
        urllib.request.HTTPRedirectHandler(),
        urllib.request.HTTPDefaultErrorHandler(),
        urllib.request.HTTPErrorProcessor(),
        urllib.request.UnknownHandler(),
    ):
        opener.add_handler(handler)
    try:
        return opener.open(urllib.request.Request(url, headers={"User-Agent": "sim_bridge"}), timeout=_PATIENCE_S)
    except urllib.error.HTTPError as error:
        error.close()
        raise SimBridgeError(_REFUSALS.get(error.code, f"the server answered {error.code} {error.reason}")) from None
    except (urllib.error.URLError, TimeoutError) as error:
        if not isinstance(cause := getattr(error, "reason", error), OSError):
            raise SimBridgeError("the server pointed to an address that is not HTTP or HTTPS") from None
        raise _UnreachableError(f"the server cannot be reached: {cause.strerror or cause}") from None
