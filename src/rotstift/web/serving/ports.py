"""Which local ports a project's pages use. Raters' links hold a port, and have to outlast a restart."""

import re
import secrets
import zlib

from rotstift.project import Project

# Below those that systems hand to outgoing connections, so that a port is still free the next day.
_LASTING = range(20_000, 30_000)
# Short enough to type.
_FOR_LEARNERS = range(8500, 9000)
_TRIED_PORTS = 10
_LOCAL_ADDRESS = re.compile(r"http://(?:127\.0\.0\.1|localhost):(\d{1,5})")


def of_links(project: Project) -> list[int]:
    """Return the ports to which the raters' links on this machine lead."""
    addresses = (_LOCAL_ADDRESS.fullmatch(rater.link_address) for rater in project.raters.all().values())
    return list(dict.fromkeys(int(address[1]) for address in addresses if address))


def preferred(project: Project | None) -> list[int]:
    """Return the ports to try, in order. Projects get different ones, so that two can be open side by side."""
    return [*(of_links(project) if project else ()), *_own(project, _LASTING)]


def for_learners(project: Project) -> list[int]:
    """Return the ports to try for a project's test. They stay the same, so that printed links keep working."""
    return _own(project, _FOR_LEARNERS)


def _own(project: Project | None, among: range) -> list[int]:
    name = (project.settings.origin or str(project.path.resolve())) if project else secrets.token_hex()
    first = zlib.crc32(name.encode(errors="replace"))
    return [among[(first + step) % len(among)] for step in range(_TRIED_PORTS)]
