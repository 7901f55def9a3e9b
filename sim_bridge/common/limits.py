"""Sizes past which input is refused. All are far above real use; docs/limits.md lists them."""

MAX_FILE_BYTES = 16 * 2**20
"""A description, before and after xacro."""
MAX_YAML_BYTES = 256 * 2**10
"""A config file or a lidar profile."""
MAX_YAML_VALUES = 10_000
"""Keys included, and with aliases expanded."""
MAX_NESTING = 64
"""Levels of XML elements or of YAML collections."""
MAX_XACRO_SECONDS = 1.5
"""Processor time for one xacro expansion."""
MAX_XACRO_MEMORY_BYTES = 2**30
MAX_ELEMENTS = 200_000
"""In one XML file."""
MAX_INCLUDE_DEPTH = 16
"""SDFormat files that include one another."""
MAX_MODEL_DEPTH = 32
"""Models inside one another."""
MAX_EXPANDED_PARTS = 40_000
"""Models and links."""
MAX_EXPANDED_ELEMENTS = 1_000_000
MAX_EXPANDED_BYTES = 128 * 2**20
"""An SDFormat file with its includes and populations written out."""
MAX_LINKS = 2000
MAX_MOVING_JOINTS = 500
MAX_SHAPES = 10_000
"""A robot's visuals and collisions."""
MAX_CHAIN_LINKS = 250
"""Links between a robot's root and any tip."""
MAX_MESH_BYTES = 512 * 2**20
MAX_TRIANGLES = 5_000_000
"""In one mesh file."""
MAX_SCENERY_TRIANGLES = 150_000
"""Of all the collision meshes of a world's scenery. Past it, the largest are simplified."""
MAX_SURFACE_TRIANGLES = 50_000
"""In a collision mesh that does not move. One with more is simplified."""
MAX_MESH_NODES = 100_000
"""In one COLLADA file, with each instance counted."""
MAX_DECOMPOSITION_S = 60.0
"""Wall time for splitting one mesh into convex pieces."""
MAX_IMAGE_SIDE = 8192
"""The most pixels along a side of a texture or of a camera's image."""
MAX_RATE_HZ = 100_000.0
MAX_SNAPSHOT_BYTES = 256 * 2**20
"""Unpacked."""
MAX_COMMAND = 1e9
"""The size of any commanded position, velocity or force."""
MAX_DISTANCE_M = 1e6
"""Of a start pose from the origin, and of a mesh's vertices from its own."""
MAX_COPIES = 100_000
"""In a batch."""
MAX_MAP_CELLS = 150_000_000
MAX_MAP_WALLS = 50_000
"""Boxes, once a map's occupied cells are merged."""
MAX_FUEL_BYTES = 2**31
"""One model's archive, and what it unpacks to."""
MAX_FUEL_FILES = 20_000
"""In one archive."""
MAX_FUEL_MODELS = 1000
"""In one fetch."""
