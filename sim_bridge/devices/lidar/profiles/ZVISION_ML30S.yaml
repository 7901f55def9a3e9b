# Figures from Isaac Sim's profile of the ZVISION ML-30s.
version: 1
rate_hz: 10
range_m: [0.2, 45]
columns: 320
horizontal_deg: [-76.7, 76.7]
rows: 160
vertical_deg: [-50, 23.4]
