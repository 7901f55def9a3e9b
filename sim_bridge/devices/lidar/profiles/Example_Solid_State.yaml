# A generic forward-looking lidar.
version: 1
rate_hz: 10
range_m: [0.1, 200]
columns: 1000
horizontal_deg: [-50, 50]
rows: 50
vertical_deg: [-8, 8]
