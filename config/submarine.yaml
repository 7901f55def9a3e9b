# A small submarine in a current. examples/hold_depth.py steers it.
version: 1
world: seabed.xml
water: {level: 0, density: 1025, current: [0.1, 0.3, 0]}
robots:
  - description: submarine.urdf
    xyz: [0, 0, -0.3]
    ground_truth_tf: root
