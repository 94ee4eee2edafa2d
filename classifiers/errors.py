"""The error that people, not programmers, are meant to read."""


class UserError(Exception):
    """A problem that the user can fix. Its message is one line: the cause, then what to do."""
