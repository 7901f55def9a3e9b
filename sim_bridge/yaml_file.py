"""Reads a YAML file into unchecked settings that remember their lines."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML, YAMLError
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.error import MarkedYAMLError

from sim_bridge.files import Place, read_bytes
from sim_bridge.limits import MAX_NESTING, MAX_YAML_BYTES, MAX_YAML_VALUES
from sim_bridge.settings import KeyPath, Raw


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns what the YAML parser raises into a message with the line."""
    try:
        yield
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        raise Place(str(path), line).error(f"not valid YAML: {error.problem}.") from None
    except (YAMLError, ValueError, TypeError, LookupError, AssertionError, RecursionError) as error:
        raise Place(str(path)).error(f"not valid YAML: {' '.join(str(error).split())}.") from None


def read_yaml(path: Path) -> Raw:
    """Raises SimBridgeError for a file that is not YAML, or is past a limit."""
    file = Place(str(path))
    content = read_bytes(path)
    if len(content) > MAX_YAML_BYTES:
        raise file.error(f"the file is larger than the limit of {MAX_YAML_BYTES // 2**10} KiB.")
    reader = YAML()
    reader.max_depth = MAX_NESTING
    with explained(path):
        document = reader.load(io.BytesIO(content))

    places: dict[KeyPath, Place] = {}

    def plain(value: Any, keys: KeyPath) -> Any:
        if len(keys) > MAX_NESTING or len(places) > MAX_YAML_VALUES:
            raise file.error(f"it expands past {MAX_YAML_VALUES:,} values or {MAX_NESTING} levels.")
        if not isinstance(value, CommentedMap | CommentedSeq):
            return value
        lines = value.lc.data or {}
        items = {}
        for key, item in value.items() if isinstance(value, CommentedMap) else enumerate(value):
            places[(*keys, key)] = Place(str(path), (lines[key][0] if key in lines else value.lc.line) + 1)
            items[key] = plain(item, (*keys, key))
        return items if isinstance(value, CommentedMap) else list(items.values())

    return Raw.at(Place(str(path), 1), plain(document, ()), places)
