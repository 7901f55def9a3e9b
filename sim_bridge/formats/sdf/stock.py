"""The two models that nearly every world includes, and that need no download."""

from sim_bridge.common.fuel_cache import FuelUri

_GROUND_PLANE = """
<sdf version="1.12"><model name="ground_plane"><static>true</static><link name="link">
  <collision name="collision">
    <geometry><plane><size>100 100</size></plane></geometry>
    <surface><friction><ode><mu>100</mu><mu2>50</mu2></ode></friction></surface>
  </collision>
  <visual name="visual">
    <geometry><plane><size>100 100</size></plane></geometry>
    <material><diffuse>0.8 0.8 0.8 1</diffuse></material>
  </visual>
</link></model></sdf>
"""
_SUN = """
<sdf version="1.12"><light name="sun" type="directional">
  <pose>0 0 10 0 0 0</pose><direction>-0.5 0.1 -0.9</direction><cast_shadows>true</cast_shadows>
  <diffuse>0.8 0.8 0.8 1</diffuse><specular>0.2 0.2 0.2 1</specular>
  <attenuation>
    <range>1000</range><constant>0.9</constant><linear>0.01</linear><quadratic>0.001</quadratic>
  </attenuation>
</light></sdf>
"""


def stock_model(uri: str) -> str | None:
    """Its text, for Classic's name of it or for Fuel's."""
    fuel = FuelUri.parse(uri)
    name = fuel.name.lower().replace(" ", "_") if fuel else uri.removeprefix("model://").strip("/")
    return {"ground_plane": _GROUND_PLANE, "sun": _SUN}.get(name)
