# Figures from Isaac Sim's profile of the SICK microScan3.
version: 1
rate_hz: 20
range_m: [0.05, 64]
columns: 2750
horizontal_deg: [-137.5, 137.5]
