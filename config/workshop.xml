<!-- The rover's world: a yard of 10 by 8 m. The red box is 1 m ahead of the origin, and the east wall 5 m. -->
<mujoco model="workshop">
  <visual><headlight ambient="0.42 0.42 0.44" diffuse="0.2 0.2 0.2" specular="0 0 0"/></visual>
  <asset>
    <texture type="skybox" builtin="gradient" rgb1="0.35 0.58 0.9" rgb2="0.95 0.96 1" width="64" height="64"/>
    <texture name="tiles" type="2d" builtin="checker" rgb1="0.66 0.67 0.66" rgb2="0.58 0.6 0.6" width="128" height="128"/>
    <texture name="panels" type="cube" builtin="flat" mark="edge" rgb1="0.9 0.88 0.82" rgb2="0.9 0.88 0.82"
             markrgb="0.7 0.68 0.62" width="128"/>
    <texture name="planks" type="cube" builtin="flat" mark="cross" rgb1="0.8 0.62 0.38" rgb2="0.8 0.62 0.38"
             markrgb="0.5 0.35 0.18" width="32"/>
    <material name="tiles" texture="tiles" texuniform="true" specular="0"/>
    <material name="wall" texture="panels" specular="0"/>
    <material name="crate" texture="planks" specular="0"/>
    <mesh name="cone" builtin="cone" params="20 0.12" scale="0.15 0.15 0.25"/>
    <mesh name="ramp" vertex="0 -0.6 0  0 0.6 0  1.6 -0.6 0  1.6 0.6 0  1.6 -0.6 0.25  1.6 0.6 0.25"/>
  </asset>
  <default>
    <geom type="box"/>
    <default class="paint"><geom contype="0" conaffinity="0" rgba="0.95 0.78 0.1 1"/></default>
    <default class="post"><geom size="0.03 0.03 0.9" rgba="0.12 0.32 0.62 1"/></default>
    <default class="board"><geom size="0.35 0.75 0.025" rgba="0.92 0.45 0.12 1"/></default>
    <default class="barrel"><geom type="cylinder" size="0.28 0.42"/></default>
  </default>
  <worldbody>
    <light directional="true" pos="0 0 8" dir="0.45 0.3 -1" diffuse="0.55 0.53 0.48" specular="0.1 0.1 0.1"/>
    <geom name="floor" type="plane" size="5.1 4.1 1" material="tiles"/>
    <geom name="east_wall" pos="5.05 0 0.7" size="0.05 4.1 0.7" material="wall"/>
    <geom name="west_wall" pos="-5.05 0 0.7" size="0.05 4.1 0.7" material="wall"/>
    <geom name="north_wall" pos="0 4.05 0.7" size="5 0.05 0.7" material="wall"/>
    <geom name="south_wall" pos="0 -4.05 0.7" size="5 0.05 0.7" material="wall"/>
    <geom class="paint" pos="4.995 0 0.6" size="0.005 0.6 0.6" rgba="0.1 0.55 0.5 1"/>
    <replicate count="2" offset="0 1.5 0">
      <geom class="paint" pos="0.5 -0.75 0.001" size="4 0.03 0.001"/>
    </replicate>

    <replicate count="2" offset="0 4.4 0">
      <frame pos="4.5 -2.2 0">
        <replicate count="2" offset="0 1.44 0">
          <geom class="post" pos="-0.32 -0.72 0.9"/>
          <geom class="post" pos="0.32 -0.72 0.9"/>
        </replicate>
        <replicate count="3" offset="0 0 0.65"><geom class="board" pos="0 0 0.2"/></replicate>
        <geom pos="0 -0.35 0.425" size="0.24 0.24 0.2" material="crate"/>
        <geom pos="0 0.3 0.385" size="0.2 0.28 0.16" rgba="0.3 0.6 0.35 1"/>
        <geom pos="0 0.25 1.095" size="0.22 0.22 0.22" euler="0 0 15" material="crate"/>
        <geom pos="0 -0.35 1.675" size="0.2 0.25 0.15" rgba="0.75 0.25 0.25 1"/>
      </frame>
    </replicate>
    <geom class="barrel" pos="2.6 1.7 0.42" rgba="0.15 0.4 0.75 1"/>
    <geom class="barrel" pos="2.3 2.3 0.42" rgba="0.8 0.2 0.18 1"/>
    <geom class="barrel" pos="-3.6 -2.8 0.42" rgba="0.2 0.55 0.35 1"/>
    <geom pos="2.3 -2 0.35" size="0.4 0.4 0.35" euler="0 0 20" material="crate"/>
    <geom pos="2.3 -2 0.95" size="0.25 0.25 0.25" euler="0 0 -10" material="crate"/>
    <geom pos="-1.2 -2.6 0.4" size="0.6 0.4 0.4" material="crate"/>
    <geom type="cylinder" pos="-2.2 1.2 1" size="0.18 1" rgba="0.85 0.85 0.88 1"/>
    <geom type="mesh" mesh="ramp" pos="-1.6 3.35 0" rgba="0.45 0.48 0.55 1"/>
    <geom pos="0.5 3.35 0.125" size="0.5 0.6 0.125" rgba="0.45 0.48 0.55 1"/>
    <replicate count="2" offset="0.9 0 0">
      <geom type="mesh" mesh="cone" pos="2.6 -1 0.25" rgba="1 0.4 0.08 1"/>
    </replicate>

    <body name="red_box" pos="1.09 0 0.09"><freejoint/><geom size="0.09 0.09 0.09" mass="0.4" rgba="0.85 0.15 0.12 1"/></body>
    <body name="green_box" pos="1.5 1.1 0.09" euler="0 0 30">
      <freejoint/><geom size="0.09 0.09 0.09" mass="0.4" rgba="0.2 0.7 0.3 1"/>
    </body>
    <body name="ball" pos="1.4 -1.15 0.15">
      <freejoint/><geom type="sphere" size="0.15" mass="0.3" condim="6" friction="1 0.005 0.002" rgba="0.95 0.8 0.15 1"/>
    </body>
  </worldbody>
</mujoco>
