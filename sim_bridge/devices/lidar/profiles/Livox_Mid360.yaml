# Figures from the Livox Mid-360's specification. The pattern is sim_bridge's own.
version: 1
rate_hz: 10
range_m: [0.1, 40]
columns: 5000
horizontal_deg: [-180, 180]
rows: 4
vertical_deg: [-7, 52]
pattern: non_repeating
