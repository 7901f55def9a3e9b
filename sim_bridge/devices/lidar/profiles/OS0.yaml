# Figures from Isaac Sim's profile of the Ouster OS0, revision 6.
version: 1
rate_hz: 10
range_m: [0.3, 50]
columns: 1024
horizontal_deg: [-180, 180]
rows: 128
vertical_deg: [-45, 45]
