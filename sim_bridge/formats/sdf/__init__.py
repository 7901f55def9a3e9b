"""SDFormat: its includes are written out into one tree, from which models and worlds are read."""
