"""ros_gz's launch files and actions. They are copied into the stand-ins' prefix, and import nothing else of ours."""
