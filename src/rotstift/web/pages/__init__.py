"""The handlers of all routes, in one module for each part of the day."""

from rotstift.web.pages import (
    adapt,
    answers,
    audit,
    finish,
    grading,
    learners,
    overview,
    placement,
    raters,
    settings,
    start,
)

ROUTES = [
    route
    for module in (start, overview, grading, answers, settings, adapt, raters, placement, learners, audit, finish)
    for route in module.routes
]
