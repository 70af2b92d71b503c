"""The browser interface: server-rendered pages over one open project.

A request comes in through `serving`, is admitted by `routing`, and is handled by a function in `pages`. That reads
and changes the project and the program's `state`, with the help of `forms` and `grading`, and replies by `rendering`.
"""

from rotstift.web.serving.server import Listener, create_app, serve, share
from rotstift.web.state.desk import Desk

__all__ = ["Desk", "Listener", "create_app", "serve", "share"]
