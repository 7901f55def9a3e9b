# Figures from Isaac Sim's profile of the Ouster OS1, revision 6.
version: 1
rate_hz: 10
range_m: [0.3, 120]
columns: 1024
horizontal_deg: [-180, 180]
rows: 128
vertical_deg: [-22.5, 22.5]
