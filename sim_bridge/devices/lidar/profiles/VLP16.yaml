# Figures from the ROS driver of the Velodyne VLP-16.
version: 1
rate_hz: 10
range_m: [0.9, 100]
columns: 1808
horizontal_deg: [-180, 180]
rows: 16
vertical_deg: [-15, 15]
