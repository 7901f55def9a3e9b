"""The view, in Chromium."""

import http.server
import re
import sys
import threading

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect
from support.browser import Viewer, stepping
from support.graph import Process
from support.rover import CONFIG, carry_the_red_box, fingerprint, noisy_rover
from support.urdf import actuator, box, control, joint, link, sensor, write_robot, write_world
from support.vehicles import diff_drive, true_twist, two_wheeler

from sim_bridge import Simulation

pytestmark = pytest.mark.browser

BALL = """<link name="ball">
<visual><geometry><sphere radius="0.1"/></geometry><material name="m"><color rgba="1 0 1 1"/></material></visual>
<collision><geometry><sphere radius="0.1"/></geometry></collision>
<inertial><mass value="1"/><inertia ixx="0.1" iyy="0.1" izz="0.1" ixy="0" ixz="0" iyz="0"/></inertial></link>"""
COLOURS = {
    "ball": lambda r, g, b: (r > g + 60) & (b > g + 60) & (abs(r - b) < 50),
    "lidar": lambda r, g, b: (r > 180) & (g < 120) & (b < 70),
    "contact": lambda r, g, b: (g > r + 60) & (g > b + 25),
    "yellow": lambda r, g, b: (r > b + 80) & (g > b + 80),
    "blue": lambda r, g, b: (b > r + 110) & (b > g + 110),
}


def pixels(picture, name):
    return np.argwhere(COLOURS[name](*picture.transpose(2, 0, 1)))


def showing(viewer, *names, without=()):
    def look():
        picture = viewer.picture()
        is_right = all(len(pixels(picture, x)) > 15 for x in names) and not any(
            len(pixels(picture, x)) for x in without
        )
        return is_right and [picture]

    return viewer.wait(look)[0]


def test_it_draws_textures_bodies_points_and_contacts_and_follows(browser, tmp_path):
    texels = np.zeros((64, 64, 3), np.uint8)
    texels[:32], texels[32:] = (255, 255, 0), (0, 0, 255)  # the image's top is toward +y
    Image.fromarray(texels).save(tmp_path / "floor.png")
    assets = '<asset><texture name="t" type="2d" file="floor.png"/><material name="m" texture="t"/></asset>'
    shapes = '<geom type="plane" size="9 9 1" material="m"/><geom type="box" pos="-0.6 0 0.2" size="0.02 0.3 0.2"/>'
    with Simulation(write_world(tmp_path, shapes, header=assets)) as sim:
        lidar = sensor("lidar", "ball", config="VLP16")
        ball = sim.spawn(write_robot(tmp_path, BALL, lidar), xyz=(0, 0, 0.1))
        sim.step(100)
        url = sim.show(port=0)
        with Viewer(browser, url, draws=True) as viewer:
            picture = showing(viewer, "ball", "yellow", "blue", "lidar", "contact")
            middle = np.array(picture.shape[:2]) / 2
            assert pixels(picture, "ball").mean(axis=0) == pytest.approx(middle, abs=10)
            assert pixels(picture, "yellow")[:, 1].mean() > pixels(picture, "blue")[:, 1].mean()  # seen from +x, -y
            viewer.sees("Contacts 1")

            viewer.box("Lidar points").uncheck()
            viewer.box("Contacts").uncheck()
            ball.set_pose((5, 5, 0.1))
            showing(viewer, "yellow", "blue", without=["ball", "lidar", "contact"])
            viewer.box("Follow").check()
            showing(viewer, "ball", "yellow", without=["blue"])
            ball.set_pose((5, -8, 0.1))
            picture = showing(viewer, "ball", "blue", without=["yellow"])
            assert pixels(picture, "ball").mean(axis=0) == pytest.approx(middle, abs=10)
            sim.delete("robot")
            showing(viewer, "blue", without=["ball"])
            assert [each for each in viewer.requests if not each.startswith((url, "blob:", "data:"))] == []
            assert viewer.errors == []


def test_a_person_pauses_steps_drives_lifts_grips_and_resets(browser, tmp_path):
    with Simulation(CONFIG / "workshop.xml") as sim:
        rover = sim.spawn(noisy_rover(tmp_path), xyz=(0.75, 0, 0))
        base, lift = rover.link("base_link"), rover.joint("lift_joint")

        def read():
            return {"x": base.position[0], "twist": true_twist(base), "lift": lift.position}

        with Viewer(browser, sim.show(port=0)) as viewer:
            viewer.press("Resume")
            viewer.sees("The program is not stepping")
            with stepping(sim, read) as state:
                viewer.sees(re.compile(r"Real-time factor (?!0\.00)"))
                widths = "images => images.map(each => each.naturalWidth).join() == '64,64'"
                viewer.wait(lambda: viewer.page.locator("img[src^=blob]").evaluate_all(widths))
                viewer.press("Pause")
                viewer.sees("Paused")
                paused_at = sim.time
                viewer.enter("Steps", 25)
                viewer.box("Steps").blur()
                viewer.page.wait_for_timeout(200)
                viewer.press("Step")
                viewer.sees(f"Time {paused_at + 0.05:.3f} s")
                viewer.box("gripper_link").check()
                expect(viewer.row("gripper_link")).to_contain_text("holds red_box")
                assert sim.time == pytest.approx(paused_at + 0.05)
                viewer.press("Resume")

                viewer.enter("lift_joint", 0.1)
                viewer.wait(lambda: abs(state()["lift"] - 0.1) < 0.005)
                viewer.enter("Turn", 1)
                viewer.enter("Forward", 0.1)
                viewer.wait(lambda: np.allclose(state()["twist"], (0.1, 0, 1), atol=0.03))
                viewer.press("Stop")
                viewer.wait(lambda: np.allclose(state()["twist"], 0, atol=0.005))
                viewer.press("Reset")
                viewer.wait(lambda: abs(state()["x"] - 0.75) < 0.002 and state()["lift"] < 0.005)
                expect(viewer.box("gripper_link")).not_to_be_checked()
                assert viewer.errors == []


def test_names_stay_text_and_thrusters_and_drive_plugins_obey(browser, tmp_path):
    markup = "<img src=x onerror=document.title=1>/**b**"
    escaped = markup.replace("<", "&lt;")
    parts = link("hull", box(), mass=2), link("arm", mass=0.1), joint(escaped, "continuous", "hull", "arm")
    path = write_robot(tmp_path, *parts, control(**{escaped: "velocity"}), actuator("thruster", "hull"))
    with Simulation() as sim:
        rocket = sim.spawn(path, name=markup, xyz=(3, 0, 0.05))
        cart = sim.spawn(two_wheeler(tmp_path, diff_drive()))

        def read():
            return rocket.link("hull").position[2], true_twist(cart.link("base"))[0]

        with stepping(sim, read) as state:
            with Viewer(browser, sim.show(port=0)) as viewer:
                expect(viewer.box("Robot")).to_have_value(markup)
                expect(viewer.row("(rad/s)")).to_contain_text(markup)
                viewer.enter("hull (N)", 21)
                viewer.wait(lambda: state()[0] > 0.3)
                viewer.enter("hull (N)", 0)
                assert (viewer.page.locator("img[src=x]").count(), viewer.page.title() == "1") == (0, False)
                viewer.choose("Robot", "rover")
                viewer.enter("Forward", 0.5)
                viewer.wait(lambda: abs(state()[1] - 0.5) < 0.01)
            with browser.new_page() as blank:  # the base stops once nobody has its sliders
                viewer.page = blank
                viewer.wait(lambda: abs(state()[1]) < 0.01)


def test_watching_changes_no_result(browser, tmp_path, caplog):
    def run(sim, between):
        rover = sim.spawn(noisy_rover(tmp_path), xyz=(0.75, 0, 0))
        between()
        carry_the_red_box(sim, rover)
        for number in range(4):
            sim.spawn_shape("box", size=(0.1, 0.1, 0.1), xyz=(-1, 0, 0.3 + 0.2 * number))
            for _ in range(100):
                sim.step()
            between()
        return fingerprint(sim, rover)

    with Simulation(CONFIG / "workshop.xml") as sim, Viewer(browser, sim.show(port=0)) as viewer:
        watched = run(sim, lambda: viewer.sees(f"Time {sim.time:.3f} s"))
        assert sim._engine.observers == []
    assert watched == run(Simulation(CONFIG / "workshop.xml"), bool)
    assert "cannot be updated" not in caplog.text


class Blank(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()


def test_another_sites_page_can_neither_connect_nor_frame_it(browser):
    connect = """url => new Promise(tell => {
        const socket = new WebSocket(url.replace("http", "ws"));
        socket.onopen = () => tell("open");
        socket.onerror = () => tell("refused");
    })"""
    with Simulation() as sim, http.server.ThreadingHTTPServer(("127.0.0.1", 0), Blank) as site:
        threading.Thread(target=site.serve_forever, daemon=True).start()
        url = sim.show(port=0)
        with Viewer(browser, f"{url}/?websocket=ws://elsewhere.test:{site.server_port}") as viewer:
            page = viewer.page
            assert (page.url, page.evaluate(connect, url)) == (f"{url}/", "open")
            for host in ("elsewhere.test", "127.0.0.1"):
                page.goto(f"http://{host}:{site.server_port}")
                assert page.evaluate(connect, url) == "refused"
            page.set_content(f'<iframe src="{url}"></iframe>')
            viewer.wait(lambda: any("frame-ancestors" in str(each) for each in viewer.errors))
            assert page.goto(url.replace("127.0.0.1", "elsewhere.test")).status == 403
        site.shutdown()


def test_command_opens_a_snapshots_moment_paused_from_another_folder(browser, tmp_path, monkeypatch, ros_env):
    monkeypatch.chdir(CONFIG)
    sim = Simulation("workshop.xml", seed=3, timestep=0.001)
    sim.spawn(noisy_rover(tmp_path)).joint("lift_joint").command(position=0.12)
    sim.step(1234)
    monkeypatch.chdir(tmp_path)
    sim.save("moment.npz")
    process = Process([sys.executable, "-m", "sim_bridge", "view", "moment.npz", "--web", 0], ros_env, tmp_path / "log")
    try:
        with browser.new_page() as blank:
            while not (url := re.search(r"http://\S+", process.output)):
                assert process.poll() is None, process.output
                blank.wait_for_timeout(100)
        with Viewer(browser, url[0]) as viewer:
            viewer.sees("Time 1.234 s · Paused")
            expect(viewer.box("lift_joint")).to_have_value("0.12")
            viewer.press("Resume")
            viewer.wait(lambda: viewer.time > 1.5)
    finally:
        process.end()
    assert (process.returncode, "Traceback" in process.output) == (0, False)
