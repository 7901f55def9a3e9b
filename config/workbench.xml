<!-- The arm's world: a bench whose top is at z = 0, with three cubes of 6 cm and a tray. -->
<mujoco model="workbench">
  <visual><headlight ambient="0.42 0.42 0.44" diffuse="0.2 0.2 0.2" specular="0 0 0"/></visual>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1="0.35 0.58 0.9" rgb2="0.95 0.96 1" width="64" height="64"/>
    <texture name="tiles" type="2d" builtin="checker" rgb1="0.66 0.67 0.66" rgb2="0.58 0.6 0.6" width="128" height="128"/>
    <material name="tiles" texture="tiles" texuniform="true" specular="0"/>
  </asset>
  <default>
    <geom type="box"/>
    <default class="cube"><geom size="0.03 0.03 0.03" mass="0.2"/></default>
    <default class="tray"><geom rgba="0.2 0.25 0.32 1"/></default>
  </default>
  <worldbody>
    <light directional="true" pos="0 0 4" dir="-0.4 0.3 -1" diffuse="0.55 0.53 0.48" specular="0.1 0.1 0.1"/>
    <geom name="floor" type="plane" pos="0 0 -0.7" size="3 3 1" material="tiles"/>
    <geom name="bench" pos="0.3 0 -0.025" size="0.55 0.65 0.025" rgba="0.82 0.68 0.48 1"/>
    <replicate count="2" offset="1 0 0">
      <replicate count="2" offset="0 1.2 0">
        <geom pos="-0.2 -0.6 -0.375" size="0.025 0.025 0.325" rgba="0.3 0.32 0.36 1"/>
      </replicate>
    </replicate>
    <geom class="tray" pos="0.45 0.3 0.003" size="0.18 0.1 0.003"/>
    <replicate count="2" offset="0 0.2 0"><geom class="tray" pos="0.45 0.2 0.012" size="0.18 0.004 0.012"/></replicate>
    <replicate count="2" offset="0.36 0 0"><geom class="tray" pos="0.27 0.3 0.012" size="0.004 0.1 0.012"/></replicate>
    <body name="red_cube" pos="0.35 -0.3 0.03"><freejoint/><geom class="cube" rgba="0.85 0.15 0.12 1"/></body>
    <body name="green_cube" pos="0.45 -0.3 0.03"><freejoint/><geom class="cube" rgba="0.2 0.7 0.3 1"/></body>
    <body name="blue_cube" pos="0.55 -0.3 0.03"><freejoint/><geom class="cube" rgba="0.15 0.4 0.85 1"/></body>
  </worldbody>
</mujoco>
