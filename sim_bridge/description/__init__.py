"""Robots and worlds as checked dataclasses, which know no file format."""
