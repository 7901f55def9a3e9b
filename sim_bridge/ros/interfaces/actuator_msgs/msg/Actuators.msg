std_msgs/Header header
float64[] position
float64[] velocity
float64[] normalized
