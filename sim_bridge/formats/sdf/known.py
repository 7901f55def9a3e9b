"""Every element of SDFormat, and of a URDF's `<gazebo>`, and what becomes of it."""

from dataclasses import dataclass, field
from itertools import combinations_with_replacement


@dataclass(frozen=True)
class Contents:
    """What an element may hold. Names are separated by spaces."""

    read: str = ""
    """Simulated. Their own contents are in `KNOWN`, under "parent/child" or else under the child's tag."""
    inert: str = ""
    """Of no bearing: the GUI, solver tuning, other physics engines, and finer points of shading."""
    unsimulated: dict[str, str] = field(default_factory=dict)
    """Each with the value at which it has no effect, if there is one. The key may be a path."""
    attributes: str = ""


ADDED_MASS_TAGS = tuple(first + second for first, second in combinations_with_replacement("xyzpqr", 2))
"""The upper triangle of its matrix, row by row."""
JUDGED_BY_DEVICES = ("sensor", "plugin", "isaac", "ros2_control", "params")
"""Whoever reads one of these reports what it leaves out."""


def _always(names: str) -> dict[str, str]:
    return dict.fromkeys(names.split(), "")


_LINK_EXTRAS = {
    "velocity_decay/linear": "0",
    "velocity_decay/angular": "0",
    **_always("projector audio_sink audio_source battery particle_emitter"),
}
_SHAPE_EXTRAS = {"laser_retro": "0"}
_MAPS = "roughness_map metalness_map specular_map glossiness_map environment_map ambient_occlusion_map normal_map"
_WORKFLOW = Contents("albedo_map metalness", "roughness glossiness", _always(f"{_MAPS} emissive_map light_map"))
_TUNING = "kp kd soft_cfm soft_erp max_vel min_depth"
_ROUND = Contents("radius length")
_LIMIT = "stiffness dissipation"
_MODEL_STATE = Contents("pose scale link link_state model model_state joint joint_state", "frame", attributes="name")
_JOINT_STATE = Contents("angle axis_state", unsimulated={"axis2_state/position": "0"}, attributes="name")
_LINK_STATE = Contents(
    "pose",
    "frame acceleration wrench collision collision_state force torque linear_acceleration angular_acceleration",
    {"velocity": "0 0 0 0 0 0", "linear_velocity": "0 0 0", "angular_velocity": "0 0 0"},
    "name",
)

KNOWN = {
    "sdf": Contents("world model actor light include", attributes="version"),
    "world": Contents(
        "include model light frame joint population state physics scene gravity magnetic_field wind "
        "spherical_coordinates plugin actor",
        "gui audio",
        {
            "atmosphere/temperature": "288.15",
            "atmosphere/pressure": "101325",
            "atmosphere/temperature_gradient": "-0.0065",
            **_always("road"),
        },
        "name",
    ),
    "physics": Contents(
        "max_step_size gravity magnetic_field",
        "real_time_update_rate max_contacts ode bullet dart simbody",
        {"real_time_factor": "1"},
        "name default type",
    ),
    "scene": Contents("ambient background shadows", "grid origin_visual", {"fog/type": "none", "sky": ""}),
    "wind": Contents("linear_velocity"),
    "spherical_coordinates": Contents(
        "latitude_deg longitude_deg elevation heading_deg",
        "surface_axis_equatorial surface_axis_polar",
        {"surface_model": "EARTH_WGS84", "world_frame_orientation": "ENU"},
    ),
    "population": Contents("model model_count distribution box cylinder pose", "frame", attributes="name"),
    "distribution": Contents("type rows cols step"),
    "state": Contents(
        "model model_state light light_state insertions deletions",
        "sim_time wall_time real_time iterations",
        _always("joint_state"),
        "world_name",
    ),
    "insertions": Contents("model light joint"),
    "deletions": Contents("name"),
    **dict.fromkeys(("state/model", "model_state"), _MODEL_STATE),
    "link_state": _LINK_STATE,
    "joint_state": _JOINT_STATE,
    "angle": Contents(attributes="axis"),
    "axis_state": Contents("position", "acceleration effort", {"velocity": "0"}),
    "position": Contents(attributes="degrees"),
    **dict.fromkeys(("state/light", "light_state"), Contents("pose", "frame", attributes="name")),
    "include": Contents("uri name static pose placement_frame plugin params model_state", attributes="merge"),
    "model": Contents(
        "link joint frame model include pose static self_collide enable_wind plugin isaac ros2_control robot "
        "model_state",
        "allow_auto_disable",
        _always("gripper"),
        "name canonical_link placement_frame",
    ),
    "actor": Contents("pose skin script link joint plugin", "static frame", _always("animation"), "name static"),
    "skin": Contents("filename scale"),
    "actor/script": Contents("loop delay_start auto_start trajectory"),
    "trajectory": Contents("waypoint", attributes="id type tension"),
    "waypoint": Contents("time pose"),
    "frame": Contents("pose", attributes="name attached_to"),
    "pose": Contents(attributes="relative_to degrees rotation_format frame"),
    "link": Contents(
        "pose inertial collision visual sensor light plugin gravity self_collide kinematic enable_wind",
        "must_be_base_link frame",
        _LINK_EXTRAS,
        "name",
    ),
    "inertial": Contents("mass density pose inertia fluid_added_mass", "auto_inertia_params frame", attributes="auto"),
    "fluid_added_mass": Contents(" ".join(ADDED_MASS_TAGS)),
    "inertia": Contents("ixx ixy ixz iyy iyz izz"),
    "collision": Contents(
        "pose geometry surface density", "max_contacts auto_inertia_params frame", _SHAPE_EXTRAS, "name"
    ),
    "visual": Contents(
        "pose geometry material transparency cast_shadows plugin",
        "meta frame",
        {**_SHAPE_EXTRAS, "visibility_flags": "4294967295"},
        "name",
    ),
    "geometry": Contents(
        "box sphere cylinder capsule cone ellipsoid plane polyline mesh heightmap empty", unsimulated=_always("image")
    ),
    "box": Contents("size"),
    "sphere": Contents("radius"),
    **dict.fromkeys(("cylinder", "capsule", "cone"), _ROUND),
    "ellipsoid": Contents("radii"),
    "plane": Contents("normal size"),
    "polyline": Contents("point height"),
    "mesh": Contents("uri filename scale submesh", "convex_decomposition", attributes="optimization"),
    "submesh": Contents("name center"),
    "heightmap": Contents("uri size pos texture", "use_terrain_paging sampling", _always("blend")),
    "texture": Contents("diffuse size", "normal"),
    "material": Contents(
        "ambient diffuse specular emissive script pbr",
        "shininess render_order double_sided",
        {"lighting": "true", "shader/normal_map": "__default__"},
    ),
    "script": Contents("uri name"),
    "pbr": Contents("metal specular"),
    **dict.fromkeys(("pbr/metal", "pbr/specular"), _WORKFLOW),
    "surface": Contents("friction bounce contact", unsimulated=_always("soft_contact")),
    "bounce": Contents("restitution_coefficient", "threshold"),
    "surface/friction": Contents(
        "ode",
        "bullet",
        {"torsional/patch_radius": "0", "torsional/surface_radius": "0"},
    ),
    "friction/ode": Contents("mu mu2 fdir1 slip1 slip2", _TUNING),
    "contact": Contents(
        "collide_bitmask",
        "ode bullet poissons_ratio elastic_modulus collide_without_contact_bitmask",
        {"collide_without_contact": "false", "category_bitmask": "65535"},
    ),
    "joint": Contents(
        "parent child pose axis axis2 sensor thread_pitch screw_thread_pitch",
        "physics frame gearbox_ratio gearbox_reference_body",
        attributes="name type",
    ),
    "axis": Contents("xyz limit dynamics mimic initial_position use_parent_model_frame"),
    "axis2": Contents("xyz limit dynamics use_parent_model_frame", unsimulated={"initial_position": "0", "mimic": ""}),
    "xyz": Contents(attributes="expressed_in"),
    "limit": Contents("lower upper effort velocity", _LIMIT),
    "dynamics": Contents("damping friction spring_reference spring_stiffness"),
    "mimic": Contents("multiplier offset reference", attributes="joint axis"),
    "light": Contents(
        "pose diffuse specular direction attenuation spot cast_shadows light_on intensity",
        "visualize frame",
        attributes="name type",
    ),
    "attenuation": Contents("range constant linear quadratic"),
    "spot": Contents("outer_angle", "inner_angle falloff"),
    # Inside a URDF: a <gazebo> with no reference, and one that refers to a link or to a joint.
    "gazebo": Contents(
        "plugin sensor joint frame static pose self_collide selfCollide enable_wind",
        "allow_auto_disable",
        _always("link model include gripper"),
        "reference",
    ),
    "gazebo link": Contents(
        "plugin sensor light collision visual material mu mu1 mu2 fdir1 gravity turnGravityOff selfCollide "
        "self_collide kinematic static enable_wind",
        "kp kd maxVel minDepth maxContacts max_contacts canonicalBody must_be_base_link",
        {"dampingFactor": "0", "laserRetro": "0", "slip1": "0", "slip2": "0", **_LINK_EXTRAS, "inertial": ""},
        "reference",
    ),
    "gazebo link/collision": Contents("surface", "max_contacts", {**_SHAPE_EXTRAS, **_always("geometry pose")}, "name"),
    "gazebo link/visual": Contents(
        "material transparency cast_shadows plugin",
        "meta",
        {**_SHAPE_EXTRAS, "visibility_flags": "4294967295", **_always("geometry pose")},
        "name",
    ),
    "gazebo joint": Contents(
        "plugin sensor springStiffness springReference spring_stiffness spring_reference "
        "disableFixedJointLumping preserveFixedJoint",
        "stopCfm stopErp fudgeFactor cfmDamping implicitSpringDamper provideFeedback provide_feedback physics",
        _always("axis axis2 pose"),
        "reference",
    ),
}
INSIDE_A_STATE = {"model": "model_state", "link": "link_state", "joint": "joint_state"}
"""Before version 1.12, a saved model, link and joint had the tags of real ones."""

WORLD_SYSTEMS = (
    "physics",
    "usercommands",
    "scenebroadcaster",
    "sensors",
    "imu",
    "contact",
    "forcetorque",
    "magnetometer",
    "altimeter",
    "airpressure",
    "airspeed",
    "navsat",
    "logicalcamera",
    "dvl",
    "dopplervelocitylog",
    "init",
    "factory",
)
"""World plugins that only switch on a part of Gazebo, by the `plain_name` of their file."""
WORLD_FORCES = ("buoyancy", "windeffects", "windplugin", "applylinkwrench")
"""Those that surroundings.py reads."""
