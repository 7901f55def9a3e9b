"""viser's server, made fit to command a robot: it answers its own page alone, and calls nobody.

viser has no public way to check a request, so its call of websockets' `serve` is given our socket and our check.
setup.py bounds its version, and a server that has not taken them is stopped.
"""

import errno
import ipaddress
import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from http import HTTPStatus
from typing import Any
from unittest import mock
from urllib.parse import urlsplit

import rich
import viser
from websockets.asyncio import server as websockets_server
from websockets.http11 import Request, Response

from sim_bridge.common.errors import SimBridgeError

_USUAL_PORTS = range(8080, 8180)
_POLICY = (
    "default-src 'self' 'unsafe-inline' 'unsafe-eval' blob: data:; frame-ancestors 'none'; form-action 'none'; "
    "base-uri 'none'"
)
"""The page may reach no other host, and no other page may frame it."""


class Server(viser.ViserServer):
    """It serves at `url` from the start, and calls `on_visit` whenever the page is asked for."""

    def __init__(self, host: str, port: int | None, on_visit: Callable[[], None]) -> None:
        listener = _listen(host, port)
        address, port = listener.getsockname()[:2]
        self.is_loopback = ipaddress.ip_address(address).is_loopback
        shown = socket.gethostname() if ipaddress.ip_address(address).is_unspecified else host
        self.url = f"http://{f'[{shown}]' if ':' in shown else shown}:{port}"
        own = socket.gethostname().lower()
        names = {"localhost", host.lower(), own, f"{own}.local"}
        serve = websockets_server.serve

        def guarded(handler: Any, *_: object, process_request: Any, **options: Any) -> Any:
            def check(connection: Any, request: Request) -> Response | None:
                response = _refusal(connection, request, names) or process_request(connection, request)
                if response:
                    response.headers["Content-Security-Policy"] = _POLICY
                    if response.status_code == HTTPStatus.OK:
                        on_visit()
                return response

            return serve(handler, sock=listener, process_request=check, **options)

        with _quiet(), mock.patch.object(websockets_server, "serve", side_effect=guarded) as patched:
            super().__init__("127.0.0.1", 0, label="sim_bridge", verbose=False)
        if not patched.called:
            self.stop()
            listener.close()
            raise SimBridgeError(f"viser {viser.__version__} is not supported. Install the extra 'web' again.")
        self.gui.configure_theme(control_width="large", show_logo=False, show_share_button=False)

    def request_share_url(self, verbose: bool = True) -> None:
        """viser would open a tunnel to the internet."""

    def stop(self) -> None:
        with _quiet():
            super().stop()


@contextmanager
def _quiet() -> Iterator[None]:
    """viser prints a banner to the program's output."""
    console = rich.get_console()
    was_quiet, console.quiet = console.quiet, True
    try:
        yield
    finally:
        console.quiet = was_quiet


def _listen(host: str, port: int | None) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        for usual in _USUAL_PORTS if port is None else ():
            with suppress(OSError):
                return socket.create_server((host, usual), family=family)
        return socket.create_server((host, port or 0), family=family)
    except (OSError, TypeError, ValueError) as error:
        is_taken = getattr(error, "errno", None) == errno.EADDRINUSE
        cause = f"port {port} is in use. Name another, or none" if is_taken else str(error).partition(" (while")[0]
        raise SimBridgeError(f"The view in the browser cannot listen on {host}: {cause}.") from None


def _refusal(connection: Any, request: Request, names: set[str]) -> Response | None:
    """A browser names the page behind each WebSocket in `Origin`, and the name that it looked up in `Host`."""
    hosts, origins = request.headers.get_all("Host"), request.headers.get_all("Origin")
    if len(hosts) != 1 or not _is_ours(hosts[0], names):
        return connection.respond(HTTPStatus.FORBIDDEN, "Open this view by its IP address, or as localhost.\n")
    if any(origin.lower() not in (f"http://{hosts[0].lower()}", f"https://{hosts[0].lower()}") for origin in origins):
        return connection.respond(HTTPStatus.FORBIDDEN, "Only this view's own page may connect to it.\n")
    if "?" in request.path:  # viser's page would take its server, and so its scripts, from a link's parameters
        response = connection.respond(HTTPStatus.SEE_OTHER, "")
        response.headers["Location"] = "/"
        return response
    return None


def _is_ours(host: str, names: set[str]) -> bool:
    """Another site can point a name of its own at this machine, but cannot be an address."""
    try:
        name = urlsplit(f"//{host}").hostname or ""
        return name in names or bool(ipaddress.ip_address(name))
    except ValueError:
        return False
