"""The handlers of all routes, in one module for each part of the day."""

from rotstift.web.pages import (
    adapt,
    analysis,
    answers,
    audit,
    bank,
    finish,
    giving,
    grading,
    learners,
    overview,
    placement,
    preparing,
    raters,
    settings,
    start,
)

ROUTES = [
    *start.routes,
    *overview.routes,
    *grading.routes,
    *answers.routes,
    *settings.routes,
    *bank.routes,
    *preparing.routes,
    *giving.routes,
    *adapt.routes,
    *raters.routes,
    *placement.routes,
    *learners.routes,
    *analysis.routes,
    *audit.routes,
    *finish.routes,
]
