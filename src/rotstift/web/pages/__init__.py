"""One module per part of the day."""

from rotstift.web.pages import (
    adapt,
    answers,
    audit,
    finish,
    grading,
    learners,
    overview,
    placement,
    settings,
    start,
    team,
)

ROUTES = [
    route
    for module in (start, overview, grading, answers, settings, adapt, team, placement, learners, audit, finish)
    for route in module.routes
]
