"""The failures that are the user's to mend, as opposed to faults in the program."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


class InputError(ValueError):
    """Bad input. The message names the file and the cause, and is shown as it stands."""


class NothingToScore(InputError):
    """A saved model was trained on every query. It can still search."""


class CodeFailed(InputError):
    """The user's own code raised. The first line says what failed, and its traceback follows."""


class Cancelled(Exception):
    """The user stopped a running job."""


@dataclass(frozen=True)
class Roles:
    """How a file's variables or columns were read, and how else they might be."""

    choices: dict[str, dict[str, str]] = field(default_factory=dict)  # role → name → description
    understood: dict[str, str] = field(default_factory=dict)  # role → name


class UnclearInput(InputError):
    """A file can be read in several ways; the import dialog or an option settles which."""

    def __init__(self, message: str, roles: Roles | None = None) -> None:
        super().__init__(message)
        self.roles = roles or Roles()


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


@contextmanager
def running(what: str) -> Iterator[None]:
    """Around the user's own code, whose errors they can mend only with the traceback."""
    try:
        yield
    except (InputError, Cancelled, MemoryError):
        raise
    except (Exception, SystemExit) as error:
        theirs = error.__traceback__ and error.__traceback__.tb_next  # the first is this function's
        while theirs and _PACKAGE in Path(theirs.tb_frame.f_code.co_filename).parents:
            theirs = theirs.tb_next
        lines = traceback.format_exception(type(error), error, theirs)
        cause = f"{type(error).__name__}: {error}".splitlines()[0]
        raise CodeFailed(f"{what} failed with {cause}\n{''.join(lines)}".rstrip()) from error


def explain(error: BaseException) -> str:
    """One message for the user about any failure."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "This needs more memory than is free."
    return f"Unexpected {type(error).__name__}: {error}"
