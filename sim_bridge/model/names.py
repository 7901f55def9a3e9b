"""What a robot's parts are called in MuJoCo. In the world, each name follows `<instance>/`."""


def body_name(link: str) -> str:
    """MuJoCo keeps `world` for itself."""
    return "(world)" if link == "world" else link


def added_name(owner: str, role: str) -> str:
    """For a body, joint or constraint that no file names. Snapshots find its state by this."""
    return f"{owner} ({role})"


def scoped(instance: str, name: str) -> str:
    return f"{instance}/{name}"


def actuator_name(instance: str, joint: str, interface: str, *, several: bool) -> str:
    return f"{instance}_{joint}_{interface}" if several else f"{instance}_{joint}"
