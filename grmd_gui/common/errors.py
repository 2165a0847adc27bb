"""The failures that are the user's to mend, as opposed to faults in the program."""


class InputError(ValueError):
    """Bad input. The message names the file and the cause, and is shown as it stands."""


class Cancelled(Exception):
    """The user stopped a running job."""
