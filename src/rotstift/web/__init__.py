"""The browser interface: server-rendered pages over one open project."""

from rotstift.web.desk import Desk
from rotstift.web.server import Listener, create_app, serve

__all__ = ["Desk", "Listener", "create_app", "serve"]
