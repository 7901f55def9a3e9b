from types import SimpleNamespace

import numpy as np
import pytest
from numpy.testing import assert_allclose
from support.fluids import G, plugin, track
from support.gazebo import fields_on, topics_of
from support.rigs import RPY, XYZ, rotation, run
from support.urdf import actuator, joint, link, mount, sensor, write_robot, write_world

from sim_bridge import Batch, SimBridgeError, Simulation

MOTOR, MOMENT, FRAME_KG, ROTOR_KG, FRAME_YAW, ROTOR_YAW, ARM = 6e-6, 0.02, 1.2, 0.01, 0.03, 2e-5, 0.2
TURNS = (1, -1, 1, -1)
HOVER = np.sqrt((FRAME_KG + 4 * ROTOR_KG) * G / 4 / MOTOR)


def quadrotor(folder, **values):
    """Its root link is skewed against its frame, and starts so that the frame is level."""
    parts = [link("root"), link("frame", mass=FRAME_KG, inertia=(0.02, 0.02, FRAME_YAW))]
    parts.append(joint("skew", "fixed", "root", "frame", xyz=XYZ, rpy=(0.4, 0, 0)))
    for index, turn in enumerate(TURNS):
        angle, name = 0.3 + index * np.pi / 2, f"rotor{index}"
        parts.append(link(name, mass=ROTOR_KG, inertia=(ROTOR_YAW / 2, ROTOR_YAW / 2, ROTOR_YAW)))
        parts.append(
            joint(f"{name}_joint", "continuous", "frame", name, xyz=(ARM * np.cos(angle), ARM * np.sin(angle), 0))
        )
        given = {"jointName": f"{name}_joint", "linkName": name, "turningDirection": "ccw" if turn > 0 else "cw"}
        given |= {
            "motorConstant": MOTOR,
            "momentConstant": MOMENT,
            "actuator_number": index,
            "commandSubTopic": "speeds",
        }
        parts.append(plugin("multicopter-motor-model", **given | values))
    return write_robot(folder, *parts, name="quad")


def flying(folder, speeds, wind=None, **values):
    sim = Simulation(write_world(folder), wind=wind)
    robot = sim.spawn(quadrotor(folder, **values), rpy=(-0.4, 0, 0))
    for index, speed in enumerate(speeds):
        robot.joint(f"rotor{index}_joint").set_target(velocity=speed)
    run(sim, 0.4)
    robot.set_pose((0, 0, 0), (-0.4, 0, 0))
    return sim, robot


@pytest.mark.parametrize("share", [1.0, 1.01])
def test_a_quadrotor_hovers_at_the_speed_that_its_constant_gives(tmp_path, share):
    sim, robot = flying(tmp_path, [share * HOVER] * 4)
    run(sim, 2)
    assert_allclose(robot.link("frame").linear_velocity, (0, 0, 2 * G * (share**2 - 1)), atol=2e-3)
    assert robot.joint("rotor1_joint").velocity == pytest.approx(-share * HOVER / 10, rel=1e-4)


def test_it_yaws_at_the_rate_that_its_moment_constant_gives(tmp_path):
    speeds = HOVER * np.sqrt(1 + 0.1 * np.array(TURNS))
    sim, robot = flying(tmp_path, speeds, rotorDragCoefficient=0)
    run(sim, 1)
    inertia = FRAME_YAW + 4 * (ROTOR_KG * ARM**2 + ROTOR_YAW)
    rate = -MOMENT * MOTOR * (speeds**2 @ TURNS) / inertia
    assert_allclose(robot.link("frame").angular_velocity, (0, 0, rate), atol=2e-3 * abs(rate))


def test_its_rotors_drag_it_along_with_the_wind(tmp_path):
    sim, robot = flying(tmp_path, [HOVER] * 4, wind=(2, -1, 0), rollingMomentCoefficient=0)
    run(sim, 2)
    taken = 1 - np.exp(-2 * 4 * 1e-4 * HOVER / (FRAME_KG + 4 * ROTOR_KG))
    assert_allclose(robot.link("frame").linear_velocity, taken * np.array([2, -1, 0]), atol=5e-3)


def test_a_rotor_lags_is_bounded_and_flies_in_a_batch(tmp_path):
    path = quadrotor(tmp_path, timeConstantUp=0.1, timeConstantDown=0.2, maxRotVelocity=500)
    batch = Batch(path, copies=2, world=write_world(tmp_path), fixed=True)
    rotor = batch.joint("rotor0_joint")
    rotor.set_target(velocity=[300, 900])
    batch.step(50)
    risen = np.array([30, 50]) * (1 - np.exp(-1))
    assert_allclose(rotor.velocity, risen, rtol=1e-3)
    rotor.set_target(velocity=0)
    batch.step(100)
    assert_allclose(rotor.velocity, risen * np.exp(-1), rtol=1e-3)


WING = {"a0": 0.05, "cla": 5.0, "cda": 0.6, "cma": -0.3, "alpha_stall": 0.3, "area": 0.4, "air_density": 1.1}
WING |= {"cla_stall": -3.8, "cda_stall": 1.4, "cma_stall": 0.2}


def in_a_tunnel(folder, airflow_wing, flap=0.0, **values):
    """The force and the moment about the centre of pressure, in the wing's axes: x forward and z up."""
    R_LW, cp = rotation((1.0, 0.3, -0.7)), np.array([0.1, 0.4, -0.05])
    sim = Simulation(write_world(folder), gravity=(0, 0, 0), wind=rotation(RPY) @ R_LW @ airflow_wing)
    axes = {"forward": 2 * R_LW[:, 0], "upward": R_LW[:, 2], "cp": cp}
    parts = (
        link("world"),
        mount("wing", "world", XYZ, RPY),
        link("flap", mass=1),
        joint("hinge", "continuous", "world", "flap"),
    )
    declared = plugin("lift-drag", link_name="robot::wing", control_joint_name="hinge", **WING | axes | values)
    robot = sim.spawn(write_robot(folder, *parts, declared, sensor("force_torque", "wing")))
    sim.data.joint("robot/hinge").qpos = flap
    sim.step(2)
    load = robot.sensor("wing").read()
    return load.force @ R_LW, (load.torque - np.cross(cp, load.force)) @ R_LW


@pytest.mark.parametrize("angle", [-0.9, -0.45, -0.2, 0.0, 0.24, 0.26, 0.5, 1.0])
def test_lift_drag_and_moment_follow_the_law_through_the_stall(tmp_path, angle):
    force, moment = in_a_tunnel(tmp_path, 12 * np.array([-np.cos(angle), 0, np.sin(angle)]))
    alpha, load = angle + 0.05, 1.1 / 2 * 12**2 * 0.4
    corners = [0, 0.3, 0.3 + 1.5 / 3.8, 2]
    lift = np.sign(alpha) * np.interp(abs(alpha), corners, [0, 1.5, 0, 0])
    drag = np.interp(abs(alpha), [0, 0.3, 1.3], [0, 0.18, 1.58])
    expected = lift * np.array([np.sin(angle), 0, np.cos(angle)]) + drag * np.array([-np.cos(angle), 0, np.sin(angle)])
    assert_allclose(force, load * expected, atol=1e-6)
    past_zero = np.sign(alpha) * max(-0.09 + 0.2 * (abs(alpha) - 0.3), 0)
    assert_allclose(moment, (0, -load * (-0.3 * alpha if abs(alpha) <= 0.3 else past_zero), 0), atol=1e-6)


def test_sweep_a_flap_and_flying_backward(tmp_path):
    force, _ = in_a_tunnel(tmp_path, (-8, 6, 0), flap=0.1, cda=0)
    assert_allclose(force, (0, 0, 1.1 / 2 * 8**2 * 0.4 * (5 * 0.05 * 0.64 + 4 * 0.1)), atol=1e-6)
    assert_allclose(in_a_tunnel(tmp_path, (8, 0, 1))[0], 0, atol=1e-12)


def test_a_body_of_revolution_lifts_alike_in_every_direction(tmp_path):
    forces = [
        in_a_tunnel(tmp_path, (-10, *across), a0=0, radial_symmetry="true")[0] for across in [(0, 1), (0.6, -0.8)]
    ]
    assert forces[0][2] > 5
    assert_allclose(forces[1], (forces[0][0], 0.6 * forces[0][2], -0.8 * forces[0][2]), atol=1e-6)


def jetted(folder, **values):
    sim = Simulation(write_world(folder), gravity=(0, 0, 0))
    parts = link("hull", mass=2.0, inertia=0.1), mount("jet", "hull", rpy=RPY), actuator("thruster", "jet", **values)
    return sim, sim.spawn(write_robot(folder, *parts))


def test_a_thruster_has_limits_a_lag_and_a_reaction_torque(tmp_path):
    sim, robot = jetted(tmp_path, min_force=-1, max_force=6, lag=0.25, reaction_torque=-0.03)
    thruster, axis = robot.thruster("jet"), rotation(RPY)[:, 2]
    thruster.force = 10
    times, thrusts = track(sim, 1, lambda: thruster.thrust)
    assert_allclose(thrusts, 6 * (1 - np.exp(-times / 0.25)))
    impulse = 6 * (1 - 0.25 * (1 - np.exp(-4)))
    assert_allclose(robot.link("hull").linear_velocity, impulse / 2.0 * axis, rtol=2e-3)
    assert_allclose(robot.link("hull").angular_velocity, -0.03 * impulse / 0.1 * axis, rtol=2e-3)
    thruster.force = -10
    run(sim, 5)
    assert (thruster.force, thruster.thrust) == (-10, pytest.approx(-1))


def propelled(folder, *parts, **values):
    sim = Simulation(write_world(folder), gravity=(0, 0, 0))
    screw = (
        link("screw", mass=0.1, inertia=1e-6),
        joint("shaft", "continuous", "hull", "screw", rpy=RPY, axis=(0, 1, 0)),
    )
    given = {"joint_name": "shaft", "thrust_coefficient": -0.004, "propeller_diameter": 0.2} | values
    declared = plugin("thruster", **{name: value for name, value in given.items() if value is not None})
    return sim, sim.spawn(
        write_robot(folder, link("hull", mass=9.9, inertia=0.5), *screw, declared, *parts, name="sub")
    )


def send(robot, topic, data):
    for device in robot._owner.devices:
        for role in (role for role, each in device.topics.items() if each.name == topic):
            device._listeners[role](SimpleNamespace(data=data))


@pytest.mark.parametrize("velocity_control", ["false", "true"])
def test_gazebos_thruster_pushes_along_its_joint_and_turns_it(tmp_path, velocity_control):
    sim, robot = propelled(tmp_path, velocity_control=velocity_control, max_thrust_cmd=30, deadband=2)
    send(robot, "/model/sub/joint/shaft/cmd_thrust", 45.0)
    run(sim, 1)
    assert_allclose(robot.link("hull").linear_velocity, 3 * rotation(RPY)[:, 1], atol=1e-6)
    speed = -np.sqrt(30 / (1000 * 0.004 * 0.2**4))
    assert robot.joint("shaft").velocity == pytest.approx(speed, abs=0.11)
    assert fields_on(robot, "/model/sub/joint/shaft/ang_vel")["data"] == pytest.approx(speed, abs=0.11)
    robot.thruster("screw").force = 1.5
    sim.step()
    assert robot.thruster("screw").thrust == 0
    send(robot, "/model/sub/joint/shaft/enable_deadband", False)
    sim.step()
    assert robot.thruster("screw").thrust == 1.5


def test_it_takes_a_speed_on_a_topic_of_its_own_and_loses_thrust_as_it_advances(tmp_path):
    given = {"namespace": "auv", "topic": "main", "use_angvel_cmd": "true", "alpha_1": 0.005, "alpha_2": -0.02}
    sim, robot = propelled(tmp_path, thrust_coefficient=None, **given)
    assert set(topics_of(robot)) == {"/auv/main", "/auv/main/force", "/auv/main/enable_deadband"}
    robot.set_twist((0, 1.5, 0))
    sim.step()
    send(robot, "/auv/main", 80.0)
    sim.step(10)
    coefficient = 0.005 - 0.02 * 0.8 * 1.5 / (80 * 0.2)
    assert fields_on(robot, "/auv/main/force")["data"] == pytest.approx(1000 * coefficient * 0.2**4 * 80**2)
    assert robot.joint("shaft").velocity == pytest.approx(80, rel=0.02)


@pytest.mark.parametrize(
    ("build", "cause"),
    [
        (lambda at: propelled(at, joint_name="shaf"), ":6: joint_name is 'shaf', which is not a moving joint. Did you"),
        (lambda at: propelled(at, thrust_coefficient=0), ":7: thrust_coefficient is 0"),
        (lambda at: propelled(at, min_thrust_cmd=5, max_thrust_cmd=4), ":10: max_thrust_cmd is 4"),
        (lambda at: jetted(at, min_force=2, max_force=1), ":7: max_force is 1"),
        (lambda at: jetted(at, lag=-1), ":6: lag is '-1'"),
        (lambda at: flying(at, [], linkName="rotor"), ":9: linkName is 'rotor', which is not a link"),
        (lambda at: flying(at, [], turningDirection="left"), ":10: turningDirection is 'left'"),
        (lambda at: in_a_tunnel(at, (1, 0, 0), area=-1), ":15: area is '-1'"),
        (lambda at: in_a_tunnel(at, (1, 0, 0), forward=(0, 0, 0)), ":20: forward is .* it should be a direction"),
    ],
)
def test_a_bad_coefficient_link_or_joint_is_an_error_at_its_line(tmp_path, build, cause):
    with pytest.raises(SimBridgeError, match=rf"\.urdf{cause}"):
        build(tmp_path)
