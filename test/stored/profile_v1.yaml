version: 1
rate_hz: 15
range_m: [0.05, 25]
columns: 90
horizontal_deg: [-135, 135]
rows: 2
vertical_deg: [-1, 1]
elevations_deg: [0]
pattern: grid
