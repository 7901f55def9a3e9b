<mujoco>
  <worldbody>
    <geom type="plane" size="0 0 1"/>
    <geom type="box" size="0.1 3 1" pos="3 0 1"/>
    <body name="box" pos="1.09 0 0.09"><freejoint/><geom type="box" size="0.09 0.09 0.09" mass="0.4"/></body>
  </worldbody>
</mujoco>
