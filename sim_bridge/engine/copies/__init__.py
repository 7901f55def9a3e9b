"""The copies of a world that a batch steps."""

from sim_bridge.engine.copies.copies import Copies

__all__ = ["Copies"]
