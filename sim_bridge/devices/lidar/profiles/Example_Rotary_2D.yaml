# A generic planar lidar.
version: 1
rate_hz: 10
range_m: [0.1, 200]
columns: 3200
horizontal_deg: [-180, 180]
