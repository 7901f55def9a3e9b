"""The view in the browser. viser is imported only when one is asked for."""

from typing import TYPE_CHECKING

from sim_bridge.common.extras import require_extra
from sim_bridge.web.playback import Playback, ProgramPlayback

if TYPE_CHECKING:
    from sim_bridge.web.view import WebView

__all__ = ["Playback", "ProgramPlayback", "open_view", "require_viser"]


def require_viser() -> None:
    """Raises SimBridgeError where it is not installed."""
    require_extra("web", "The view in the browser")


def open_view(playback: Playback, host: str, port: int | None) -> "WebView":
    """With no port, the first free one from 8080."""
    require_viser()
    from sim_bridge.web.view import WebView

    return WebView(playback, host, port)
