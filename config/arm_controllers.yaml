controller_manager:
  ros__parameters:
    update_rate: 250
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    joint_trajectory_controller:
      type: joint_trajectory_controller/JointTrajectoryController

joint_trajectory_controller:
  ros__parameters:
    joints: [pan_joint, shoulder_joint, elbow_joint, wrist_joint]
    command_interfaces: [position]
    state_interfaces: [position, velocity]
