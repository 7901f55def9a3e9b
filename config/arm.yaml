# The arm demo. The launch file adds arm_controllers.yaml.
version: 1
world: workbench.xml
robots:
  - description: arm.urdf
