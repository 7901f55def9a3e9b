"""Fuel's URIs, and where Gazebo keeps what it has downloaded from them. Nothing here uses the network."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from sim_bridge.common.files import folder_entries

_URI = re.compile(
    r"(?P<scheme>https?)://(?P<host>\w[^/\s]*)/+(?:\d+\.\d+/+)?(?P<owner>[^/\s]+)/+(?P<kind>models|worlds)/+"
    r"(?P<name>[^/]+)(?:/+(?:(?P<version>[0-9]{1,9})|tip))?(?:/+files/+(?P<file>.+?))?/*",
    re.IGNORECASE,
)
_HOSTS = ("fuel.gazebosim.org", "fuel.ignitionrobotics.org")
"""One server, by its present name and its former one."""


@dataclass(frozen=True)
class FuelUri:
    """A model or a world on a Fuel server, or a file of one. Names are not percent-encoded."""

    scheme: str
    host: str
    owner: str
    kind: str
    """`models` or `worlds`."""
    name: str
    version: int | None = None
    """None is the newest."""
    file: str = ""

    @classmethod
    def parse(cls, uri: str) -> "FuelUri | None":
        """None for anything else, and for a name that could not be a folder's."""
        if not (match := _URI.fullmatch(uri.strip())):
            return None
        owner, name = unquote(match["owner"]), unquote(match["name"])
        if any(each in (".", "..") or "/" in each or not each.isprintable() for each in (owner, name)):
            return None
        scheme, host, kind = (match[key].lower() for key in ("scheme", "host", "kind"))
        return cls(scheme, host, owner, kind, name, int(match["version"] or 0) or None, match["file"] or "")

    @property
    def present_host(self) -> str:
        return _HOSTS[0] if self.host in _HOSTS else self.host

    def home(self) -> Path:
        """The folder in which Gazebo looks for its versions."""
        return cache_folders()[0].joinpath(_host_folder(self.host), self.owner.lower(), self.kind, self.name.lower())

    def cached(self) -> Path | None:
        """The folder of the version that is asked for, or of the newest one in the cache."""
        hosts = (self.host, *_HOSTS) if self.host in _HOSTS else (self.host,)
        folders = [cache / _host_folder(host) for cache in cache_folders() for host in dict.fromkeys(hosts)]
        for name in (self.owner, self.kind, self.name):  # older releases kept capitals, and none decodes %20
            folders = [
                folder / entry
                for folder in folders
                for entry in folder_entries(folder)
                if unquote(entry).lower() == name.lower()
            ]
        versions = [
            folder / entry
            for folder in folders
            for entry in folder_entries(folder)
            if entry.isdecimal() and self.version in (None, int(entry))
            if self.kind == "worlds" or os.path.isfile(folder / entry / "model.config")
        ]
        return max(versions, key=lambda folder: int(folder.name), default=None)


def cache_folders() -> list[Path]:
    """The first is the one that downloads go to."""
    if chosen := os.environ.get("GZ_FUEL_CACHE_PATH") or os.environ.get("IGN_FUEL_CACHE_PATH"):
        return [Path(os.path.abspath(chosen))]
    return [Path(os.path.expanduser(each)) for each in ("~/.gz/fuel", "~/.ignition/fuel")]


def enclosing_model(folder: Path) -> Path | None:
    """The cached model that `folder` is, or lies in."""
    for cache in cache_folders():
        if folder.is_relative_to(cache) and len(parts := folder.relative_to(cache).parts) >= 5:
            return cache.joinpath(*parts[:5])
    return None


def _host_folder(host: str) -> str:
    return host.replace(":", "%3A").replace("@", "%40")
