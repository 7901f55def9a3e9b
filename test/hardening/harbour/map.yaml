image: map.png
resolution: 0.25
origin: [-1.5, -2.0, 0.1]
negate: 0
occupied_thresh: 0.65
free_thresh: 0.196
mode: trinary
