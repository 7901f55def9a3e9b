"""Standing in for Gazebo: the node's side, the tools that tell it what to do, and their launch files."""
