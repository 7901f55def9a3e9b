"""The commands, the check report and the viewer."""
