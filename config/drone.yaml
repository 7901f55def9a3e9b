# A quadrotor in wind. examples/fly_square.py flies it.
version: 1
wind: [4, 3, 0]
spherical_coordinates: {latitude_deg: 60.0, longitude_deg: 25.0}
robots:
  - description: drone.urdf
    ground_truth_tf: root
