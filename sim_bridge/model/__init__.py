"""Descriptions as MuJoCo specs: links, shapes, wheels, drives and gains, and the world that they go into."""
