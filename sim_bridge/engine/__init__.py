"""The simulation behind `Simulation` and the node: robots, their composition into one model, stepping and snapshots."""
