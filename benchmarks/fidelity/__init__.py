"""Long checks of the devices against physics and against other software: `python -m benchmarks.fidelity`."""
