import signal

from support.machines import pendulum
from support.screens import count_pixels, virtual_screen
from support.urdf import FLOOR, mount, sensor, write_world


def test_viewer_draws_lidar_points_and_ends_cleanly(graph, tmp_path):
    devices = mount("eye", "arm") + sensor("lidar", "eye", config="OS0") + sensor("imu", "eye", draw_debug="true")
    world = write_world(tmp_path, FLOOR, '<light pos="0 -3 3" dir="0 1 -1"/><geom size="0.5" pos="0 0.8 1"/>')
    with virtual_screen() as display:
        graph.environment["DISPLAY"] = display
        simulator = graph.run(pendulum(tmp_path, extra=devices), "--world", world, "--viewer")
        graph.wait(lambda: count_pixels(display, reddish=True) > 200)
        simulator.send_signal(signal.SIGINT)
        assert simulator.wait(30) == 0
