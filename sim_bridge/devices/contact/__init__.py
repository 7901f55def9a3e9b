"""The contact sensor."""

from sim_bridge.devices.contact.contact import Contact, ContactReading

__all__ = ["Contact", "ContactReading"]
