"""Reads a YAML file into unchecked settings that remember their lines."""

import io
import itertools
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.comments import CommentedMap, CommentedSeq
from ruamel.yaml.composer import Composer
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.reader import ReaderError

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.files import Place, read_bytes
from sim_bridge.common.limits import MAX_NESTING, MAX_YAML_BYTES, MAX_YAML_VALUES
from sim_bridge.common.validation import KeyPath, Raw


@contextmanager
def explained(path: Path | str, content: bytes) -> Iterator[None]:
    """Turns what the YAML parser raises into a message with the line."""
    try:
        yield
    except MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else None
        before, is_pasted, _ = content.partition("\N{NO-BREAK SPACE}".encode())
        hint = f" Line {len((before + b'.').splitlines())} has a no-break space: type a plain one." if is_pasted else ""
        raise Place(str(path), line).error(f"not valid YAML: {error.problem}.{hint}") from None
    except ReaderError as error:
        cause = f"it is not UTF-8 text, from byte {error.position} on. Save it as UTF-8."
        raise Place(str(path)).error(f"not valid YAML: {cause}") from None
    except SimBridgeError:
        raise
    except Exception as error:  # the parser meets a wrong tag with whatever its next line happens to raise
        raise Place(str(path)).error(f"not valid YAML: {' '.join(str(error).split())}.") from None


def read_yaml(path: Path) -> Raw:
    """Raises SimBridgeError for a file that is not YAML, or is past a limit."""
    return parse_yaml(read_bytes(path), str(path))


def parse_yaml(content: bytes, path: str) -> Raw:
    """`path` names the content in messages."""
    file = Place(path)
    if len(content) > MAX_YAML_BYTES:
        raise file.error(f"the file is larger than the limit of {MAX_YAML_BYTES // 2**10} KiB.")
    too_much = file.error(f"it expands past {MAX_YAML_VALUES:,} values or {MAX_NESTING} levels.")
    seen = itertools.count(1)

    class CountingComposer(Composer):
        def compose_node(self, parent: Any, index: Any) -> Any:
            if next(seen) > MAX_YAML_VALUES:
                raise too_much
            return super().compose_node(parent, index)

    reader = YAML()
    reader.Composer, reader.max_depth = CountingComposer, MAX_NESTING
    with explained(path, content):
        document = reader.load(io.BytesIO(content))

    places: dict[KeyPath, Place] = {}

    def plain(value: Any, keys: KeyPath) -> Any:
        if len(keys) > MAX_NESTING or len(places) > MAX_YAML_VALUES:
            raise too_much
        if not isinstance(value, CommentedMap | CommentedSeq):
            return value
        lines = value.lc.data or {}
        items = {}
        for key, item in value.items() if isinstance(value, CommentedMap) else enumerate(value):
            places[(*keys, key)] = Place(path, (lines[key][0] if key in lines else value.lc.line) + 1)
            items[key] = plain(item, (*keys, key))
        return items if isinstance(value, CommentedMap) else list(items.values())

    return Raw.at(Place(path, 1), plain(document, ()), places)
