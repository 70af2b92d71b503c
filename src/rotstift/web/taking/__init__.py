"""The learners' side of a test: a small application of its own, which shares no route with the project's pages.

`app` has its routes, behind the `gate`. They write through `commits`. `page` makes its one page, also for the
static `folder`. Its scripts are in static/taking/.
"""
