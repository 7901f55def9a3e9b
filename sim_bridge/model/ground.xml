<mujoco model="ground">
  <visual>
    <headlight ambient="0.35 0.35 0.35" diffuse="0.3 0.3 0.3" specular="0 0 0"/>
  </visual>
  <asset>
    <texture name="sky" type="skybox" builtin="gradient" rgb1="0.45 0.62 0.85" rgb2="0.95 0.96 0.98" width="64" height="64"/>
    <texture name="ground" type="2d" builtin="checker" rgb1="0.52 0.54 0.56" rgb2="0.44 0.46 0.48" width="64" height="64"/>
    <material name="ground" texture="ground" texuniform="true" specular="0"/>
  </asset>
  <worldbody>
    <light directional="true" pos="0 0 10" dir="-0.3 0.2 -1" diffuse="0.55 0.55 0.55" specular="0.1 0.1 0.1"/>
    <geom name="ground" type="plane" size="0 0 1" material="ground"/>
  </worldbody>
</mujoco>
