"""Requests to the services of simulation_interfaces, in the form that its installed version has."""

from support.graph import interface


def message(name, **fields):
    return interface(f"simulation_interfaces/{name}")(**fields)


def has_field(service, field):
    return hasattr(interface(f"simulation_interfaces/srv/{service}").Request, field)


def ask_standard(graph, service, **fields):
    """Takes the fields of 1.x, and also those that 2.x has added."""
    kind = service.title().replace("_", "")
    if has_field(kind, "entity_resource"):
        resource = {name: fields.pop(name, "") for name in ("uri", "resource_string")}
        fields["entity_resource"] = message("Resource", **resource)
    if has_field(kind, "set_pose"):
        fields = {"set_pose": True, "set_twist": True} | fields
    return graph.call(service, f"simulation_interfaces/srv/{kind}", **fields)
