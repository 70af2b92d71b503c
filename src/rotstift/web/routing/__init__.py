"""The way of a request: `guard` admits it, `routes` finds its handler, and the handler gets a `Visit`."""
