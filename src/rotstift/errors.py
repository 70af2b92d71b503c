"""Errors meant for users. Each names the place and the remedy, and is shown without a traceback."""

from rotstift.messages import Message


class RotstiftError(Exception):
    """The base of all errors for users. It takes a template and its values, as `Message` does."""

    def __init__(self, template: str, /, **values: object) -> None:
        super().__init__(template)
        self.message = Message(template, **values)

    def __str__(self) -> str:
        return str(self.message)


class InputError(RotstiftError, ValueError):
    """A file or a value cannot be used as it is."""


class OutputError(RotstiftError):
    """A file cannot be written."""


class ModelError(RotstiftError):
    """A model, or the extra that runs it, is not available."""


class ProjectError(RotstiftError):
    """A project cannot be opened or changed."""
