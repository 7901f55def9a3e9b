# Figures from Isaac Sim's profile of the Ouster OS2, revision 6.
version: 1
rate_hz: 10
range_m: [1, 240]
columns: 1024
horizontal_deg: [-180, 180]
rows: 128
vertical_deg: [-11.25, 11.25]
