"""ros_gz's launch files and actions. The folder is copied into the stand-ins' prefix, and imports nothing else of ours."""
