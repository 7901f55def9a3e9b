"""An RViz2 config that shows a world's robots, sensors and shapes with no clicking."""

from pathlib import Path
from typing import Any

from ruamel.yaml import YAML

from sim_bridge.common.errors import SimBridgeError
from sim_bridge.common.topics import Topic, role_of
from sim_bridge.control.diff_drive import replaceable_drive
from sim_bridge.engine.core import Engine
from sim_bridge.engine.instance import Instance, is_object
from sim_bridge.plugin import Sensor

_NEARBY_M = 6.0
_POINTS = {"Style": "Points", "Size (Pixels)": 2}


def write_config(engine: Engine, path: Path) -> None:
    """Writes `config(engine)` as YAML."""
    try:
        YAML().dump(config(engine), path)
    except OSError as error:
        raise SimBridgeError(f"{path}: cannot be written: {error.strerror}.") from None


def config(engine: Engine) -> dict[str, Any]:
    """The world's shapes, and any robot but the first, show only where TF connects them."""
    robots = [each for each in engine.instances.values() if not is_object(each.description)]
    robots = robots or list(engine.instances.values())[:1]
    frame = _top_frame(robots[0]) if robots else "world"
    displays = [_display("TF", "TF", **{"Marker Scale": 0.3, "Show Arrows": False})]
    if frame == "world":
        displays += [_display("MarkerArray", "Scenery", Topic=_topic("/sim_bridge/scenery", latched=True))]
        displays += [_display("MarkerArray", "Objects", Topic=_topic("/sim_bridge/objects"))]
    else:
        displays += [_display("Grid", "Grid")]
    for robot in (each for each in robots if _top_frame(each) == frame):
        source = {"Description Topic": _topic(robot.topics["description"].name, latched=True)}
        displays += [
            _display("RobotModel", robot.name, **source, **{"TF Prefix": robot.context.frame_prefix.rstrip("/")})
        ]
        pairs = (
            (sensor, topic)
            for sensor in robot.devices
            if isinstance(sensor, Sensor)
            for key, topic in sensor.topics.items()
            if key == role_of(key)
        )
        displays += filter(None, (_sensor_display(sensor, topic) for sensor, topic in pairs))
    is_mobile = bool(robots) and not robots[0].blueprint.fixed
    view = {
        "Class": "rviz_default_plugins/Orbit",
        "Target Frame": robots[0].frame(robots[0].description.root) if robots else frame,
        "Distance": 4.0 if is_mobile else 2.5,
        "Pitch": 0.6,
        "Yaw": 3.6 if is_mobile else 0.6,
    }
    return {
        "Panels": [{"Class": "rviz_common/Displays", "Name": "Displays", "Help Height": 0}],
        "Visualization Manager": {
            "Global Options": {"Fixed Frame": frame, "Frame Rate": 30},
            "Displays": displays,
            "Tools": [{"Class": "rviz_default_plugins/MoveCamera"}],
            "Views": {"Current": view},
        },
        "Window Geometry": {"Width": 1400, "Height": 900},
    }


def _top_frame(robot: Instance) -> str:
    if robot.settings.ground_truth_tf != "off":
        return "world"
    return robot.frame("odom" if robot.host and replaceable_drive(robot) else robot.description.root)


def _sensor_display(sensor: Sensor, topic: Topic) -> dict[str, Any] | None:
    kind, is_depth = topic.type.partition("/")[2], sensor.gives_depth
    looks: dict[str, dict[str, Any]] = {
        "LaserScan": _POINTS | {"Size (Pixels)": 4, "Color Transformer": "FlatColor", "Color": "255; 40; 40"},
        "PointCloud2": _POINTS | {"Color Transformer": "AxisColor"},
        # Normalising by an image's own range would take in its infinite pixels, and turn all the others black.
        "Image": {"Normalize Range": False, "Min Value": 0, "Max Value": _NEARBY_M} if is_depth else {},
        "MarkerArray": {},
        "Range": {},
    }
    if kind not in looks or topic.name.endswith("/ground_truth") or (is_depth and kind == "PointCloud2"):
        return None
    return _display(kind, "/".join(topic.name.split("/")[-2:]).lstrip("/"), Topic=_topic(topic.name), **looks[kind])


def _display(kind: str, name: str, **properties: Any) -> dict[str, Any]:
    return {"Class": f"rviz_default_plugins/{kind}", "Name": name, "Enabled": True, "Value": True, **properties}


def _topic(name: str, *, latched: bool = False) -> dict[str, Any]:
    return {"Value": name, "Depth": 5, "Durability Policy": "Transient Local" if latched else "Volatile"}
