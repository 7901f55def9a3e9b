"""Devices for sim_bridge, written against nothing but `sim_bridge.plugin`."""
