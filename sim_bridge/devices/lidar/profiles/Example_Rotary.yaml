# A generic spinning lidar.
version: 1
rate_hz: 10
range_m: [0.1, 200]
columns: 3600
horizontal_deg: [-180, 180]
rows: 32
vertical_deg: [-15, 10]
