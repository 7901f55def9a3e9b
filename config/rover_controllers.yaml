controller_manager:
  ros__parameters:
    update_rate: 100
    joint_state_broadcaster:
      type: joint_state_broadcaster/JointStateBroadcaster
    diff_drive_controller:
      type: diff_drive_controller/DiffDriveController
    lift_controller:
      type: forward_command_controller/ForwardCommandController

diff_drive_controller:
  ros__parameters:
    left_wheel_names: [left_wheel_joint]
    right_wheel_names: [right_wheel_joint]
    wheel_separation: 0.38
    wheel_radius: 0.1
    base_frame_id: base_link
    linear.x.max_acceleration: 1.5
    linear.x.max_deceleration: -1.5
    angular.z.max_acceleration: 4.0
    angular.z.max_deceleration: -4.0

lift_controller:
  ros__parameters:
    joints: [lift_joint]
    interface_name: position
