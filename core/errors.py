"""Errors that a user can act on. Each message is one line: the subject, the cause and the cure."""


class ScanmendError(Exception):
    """Shown to the user as it stands, with no traceback."""


class ReadError(ScanmendError):
    """A file cannot be read."""


class WriteError(ScanmendError):
    """A file cannot be written. Nothing partial is left behind."""


class RepairError(ScanmendError):
    """A scan cannot be repaired as asked."""
