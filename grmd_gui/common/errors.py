"""The failures that are the user's to mend, as opposed to faults in the program."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class InputError(ValueError):
    """Bad input. The message names the file and the cause, and is shown as it stands."""


class Cancelled(Exception):
    """The user stopped a running job."""


class UnclearInput(InputError):
    """A file can be read in several ways; the import dialog or `--map` settles which.

    `choices` gives each role that may be mapped its candidates, each with a description.
    `understood` holds the roles that were recognised.
    """

    def __init__(
        self, message: str, choices: dict[str, dict[str, str]], understood: dict[str, str]
    ) -> None:
        super().__init__(message)
        self.choices = choices
        self.understood = understood


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Turn whatever a library raises on a user's file into an error that names the file.

    Parsers raise almost any exception on damaged input, so none is singled out.
    """
    try:
        yield
    except (InputError, Cancelled):
        raise
    except MemoryError as error:
        raise InputError(f"{path} needs more memory than is free.") from error
    except Exception as error:
        cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
        raise InputError(f"{path} cannot be read as {kind}: {cause}") from error


def explain(error: BaseException) -> str:
    """One message for the user about any failure."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "This needs more memory than is free."
    return f"Unexpected {type(error).__name__}: {error}"
