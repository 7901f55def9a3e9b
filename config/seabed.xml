<!-- The submarine's world: sand and rocks, 8 m down. -->
<mujoco model="seabed">
  <visual><headlight ambient="0.25 0.4 0.45" diffuse="0.1 0.15 0.15" specular="0 0 0"/></visual>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1="0.2 0.55 0.7" rgb2="0.02 0.12 0.22" width="64" height="64"/>
    <texture name="sand" type="2d" builtin="checker" rgb1="0.8 0.74 0.55" rgb2="0.73 0.67 0.49" width="64" height="64"/>
    <material name="sand" texture="sand" texuniform="true" specular="0"/>
  </asset>
  <default><geom type="ellipsoid" rgba="0.45 0.45 0.42 1"/></default>
  <worldbody>
    <light directional="true" pos="0 0 10" dir="-0.2 0.1 -1" diffuse="0.4 0.55 0.6"/>
    <geom name="sand" type="plane" pos="0 0 -8" size="0 0 1" material="sand" rgba="1 1 1 1"/>
    <geom pos="8 4 -8" size="1.6 1.1 1.4"/>
    <geom pos="11 10 -8" size="2.2 1.6 2.4" euler="0 0 40"/>
    <geom pos="5 12 -8" size="1 1.3 0.8"/>
    <geom pos="17 14 -8" size="1.4 2.5 1.7" euler="0 0 -20"/>
  </worldbody>
</mujoco>
