"""The Python interface: `Simulation`, `Batch` and their handles."""
