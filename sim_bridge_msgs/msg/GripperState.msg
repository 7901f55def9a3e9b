# What a surface gripper is doing.

uint8 OPEN=0
uint8 CLOSED=1   # Closed, with nothing in its grip
uint8 HOLDING=2

std_msgs/Header header
uint8 state
string held_body  # Empty unless HOLDING
float64 force     # The load's pull along the gripper's axis, in N
float64 torque    # The load's torque, in N m
