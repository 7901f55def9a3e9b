# The default demo. The launch file adds rover_controllers.yaml, and then sets ground_truth_tf to odom.
version: 1
world: workshop.xml
robots:
  - description: rover.urdf
    ground_truth_tf: root
