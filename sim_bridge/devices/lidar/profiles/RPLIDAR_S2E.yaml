# Figures from Isaac Sim's profile of the Slamtec RPLIDAR S2E.
version: 1
rate_hz: 10
range_m: [0.05, 30]
columns: 3200
horizontal_deg: [-180, 180]
