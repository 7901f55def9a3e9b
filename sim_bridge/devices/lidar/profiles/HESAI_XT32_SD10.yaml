# Figures from Isaac Sim's profile of the Hesai XT32.
version: 1
rate_hz: 10
range_m: [0.05, 120]
columns: 2000
horizontal_deg: [-180, 180]
rows: 32
vertical_deg: [-16, 15]
