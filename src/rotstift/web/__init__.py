"""The browser interface: server-rendered pages over one open project.

A request comes in through `serving`, is admitted by `routing`, and is handled by a function in `pages`. That reads
and changes the project and the program's `state`, with the help of `forms` and `grading`, and replies by `rendering`.
`taking` is the separate application with which learners take a test.
"""

from rotstift.web.serving.open_test import OpenTest
from rotstift.web.serving.server import Listener, create_app, serve, share
from rotstift.web.state.desk import Desk
from rotstift.web.taking.folder import write_static

__all__ = ["Desk", "Listener", "OpenTest", "create_app", "serve", "share", "write_static"]
