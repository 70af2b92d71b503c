"""Opening a listening socket, on the interface that a host stands for."""

import ipaddress
import os
import socket
from contextlib import suppress
from functools import cache

from rotstift.errors import InputError

LOOPBACK = "127.0.0.1"
LOCAL_HOSTS = (LOOPBACK, "localhost")
_ALL_INTERFACES = ""


def listen(host: str, port: int) -> socket.socket:
    """Return a socket that listens on this port, or on any free one for port 0."""
    try:
        bound = socket.create_server((_interface(host), port))
    except (OSError, OverflowError) as error:
        cause = os.strerror(error.errno) if isinstance(error, OSError) and error.errno else error
        raise InputError("Port {port} cannot be used ({cause}). Choose another.", port=port, cause=cause) from error
    # Connections inherit this. Without it, a small reply can wait 40 ms for the browser's acknowledgement.
    bound.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return bound


@cache
def own_address() -> str:
    """Guess under which address others reach this machine. Phones seldom know it by its name."""
    name, addresses = socket.gethostname(), []
    with suppress(OSError, UnicodeError):
        addresses = socket.gethostbyname_ex(name)[2]
    return next((address for address in addresses if not ipaddress.ip_address(address).is_loopback), name)


def _interface(host: str) -> str:
    """Return the interface for a host: an address alone, or all for a name, which may stand for any of them."""
    with suppress(ValueError):
        return str(ipaddress.IPv4Address(host))
    return LOOPBACK if host == "localhost" else _ALL_INTERFACES
