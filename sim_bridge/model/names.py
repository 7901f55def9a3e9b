"""What a robot's parts are called in MuJoCo. In the world, each name follows `<instance>/`."""


def body_name(link: str) -> str:
    """MuJoCo keeps `world` for itself."""
    return "(world)" if link == "world" else link


def scoped(instance: str, name: str) -> str:
    return f"{instance}/{name}"


def actuator_name(instance: str, joint: str, interface: str, *, several: bool) -> str:
    return f"{instance}_{joint}_{interface}" if several else f"{instance}_{joint}"
