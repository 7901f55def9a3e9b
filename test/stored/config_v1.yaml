version: 1
world: world.xml
timestep: 0.002
gravity: [0, 0, -9.81]
seed: 9
renderer: raycast
real_time_factor: 2
duration: 60
paused: true
viewer: false
allow_xacro: false
robots:
  - description: rover.urdf
    name: rover
    xyz: [0, 0, 0]
    rpy: [0, 0, 0]
    fixed: false
    package_paths: [.]
    xacro_args: {}
    actuate: {lift_joint: [position]}
    joints: {lift_joint: {kp: 800, kv: 30, force_range: [-70, 70], damping: 3, friction: 0.01}}
    namespace: fleet
    frame_prefix: ""
    publish_tf: true
    ground_truth_tf: root
    self_collision: false
    decompose: []
    gain_rule: loaded
    gravity_feedforward: true
    hold_idle_joints: true
    command_timeout: 5
    command_priority: [velocity, position]
    controllers: null
    start_controllers: null
    complete_odometry: true
    keep_hardware: []
    renderer: raycast
