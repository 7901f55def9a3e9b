"""A triggered segmentation camera's messages, over DDS."""

import numpy as np
from support.graph import nanoseconds
from support.urdf import link, mount, sensor, write_robot, write_world

from sim_bridge.ros.standalone import ensure_optional


def test_a_trigger_gives_one_image_with_its_boxes_and_names(graph, tmp_path):
    ensure_optional("vision_msgs")
    tag = sensor("segmentation_camera", "head", topic="/seg", triggered=True, image={"width": 64, "height": 48})
    world = write_world(tmp_path, '<geom name="ball_7" size="0.5" pos="3 0 0"/>')
    graph.run(world, write_robot(tmp_path, link("world"), mount("head", "world"), tag))
    kinds = {"": "sensor_msgs/Image", "/boxes": "vision_msgs/Detection2DArray", "/labels": "vision_msgs/LabelInfo"}
    images, boxes, labels = (graph.listen(f"/seg{suffix}", kind) for suffix, kind in kinds.items())
    clock = graph.listen("/clock", "rosgraph_msgs/Clock")
    graph.wait(lambda: len(clock) > 500)
    assert not images
    graph.publish("/seg/trigger", "std_msgs/Bool", data=True)
    graph.wait(lambda: images and boxes and labels)
    seen = len(clock)
    graph.wait(lambda: len(clock) > seen + 100)
    (image,), (found,), (legend,) = images, boxes, labels
    assert len({nanoseconds(each.header.stamp) for each in (image, found, legend)}) == 1
    pixels = np.frombuffer(image.data, "<i4").reshape(48, 64)
    assert image.encoding == "32SC1"
    assert [(each.class_id, each.class_name) for each in legend.class_map] == [(pixels[24, 32], "ball_7")]
    (ball,) = found.detections
    assert (ball.id, ball.results[0].hypothesis.class_id, ball.header) == ("ball_7", "ball", image.header)
    assert (ball.bbox.center.position.x, ball.bbox.size_x) == (31.5, pixels.any(axis=0).sum())
