"""TF as a listener puts it together."""

import numpy as np
from scipy.spatial.transform import Rotation


def matrix(position, orientation):
    result = np.eye(4)
    result[:3, :3] = Rotation.from_quat([getattr(orientation, axis) for axis in "xyzw"]).as_matrix()
    result[:3, 3] = position.x, position.y, position.z
    return result


class Tf:
    def __init__(self, graph):
        self._graph = graph
        self.moving = graph.listen("/tf", "tf2_msgs/TFMessage", keep=200)
        self.still = graph.listen("/tf_static", "tf2_msgs/TFMessage", latched=True)

    def edges(self):
        """The newest transform to each child. None may have had two parents."""
        every = [each for message in (*self.still, *self.moving) for each in message.transforms]
        newest = {each.child_frame_id: each for each in every}
        assert len({(each.header.frame_id, each.child_frame_id) for each in every}) == len(newest)
        return newest

    def pose(self, frame, root):
        """4 x 4, once they are joined."""
        return self._graph.wait(lambda: self._lookup(frame, root))[0]

    def _lookup(self, frame, root):
        edges, result = self.edges(), np.eye(4)
        while frame != root:
            if not (edge := edges.pop(frame, None)):
                return None
            frame, result = edge.header.frame_id, matrix(edge.transform.translation, edge.transform.rotation) @ result
        return [result]
