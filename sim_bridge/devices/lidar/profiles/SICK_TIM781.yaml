# Figures from Isaac Sim's profile of the SICK TiM781.
version: 1
rate_hz: 15
range_m: [0.05, 25]
columns: 811
horizontal_deg: [-135, 135]
