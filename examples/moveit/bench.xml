<!-- A bench whose top is at z = 0, with a cube of 4 cm on one side of a wall. -->
<mujoco model="bench">
  <visual><headlight ambient="0.42 0.42 0.44" diffuse="0.2 0.2 0.2" specular="0 0 0"/></visual>
  <worldbody>
    <light directional="true" pos="0 0 4" dir="-0.4 0.3 -1" diffuse="0.55 0.53 0.48" specular="0.1 0.1 0.1"/>
    <geom name="bench" type="box" pos="0.3 0 -0.025" size="0.55 0.65 0.025" rgba="0.82 0.68 0.48 1"/>
    <geom name="wall" type="box" pos="0.55 0 0.15" size="0.18 0.02 0.15" rgba="0.25 0.35 0.5 1"/>
    <body name="cube" pos="0.5 -0.3 0.02">
      <freejoint/>
      <geom name="cube" type="box" size="0.02 0.02 0.02" mass="0.2" rgba="0.85 0.15 0.12 1"/>
    </body>
  </worldbody>
</mujoco>
