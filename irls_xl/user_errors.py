"""Failures of the command line that are not about cells."""


class UserError(Exception):
    """A file, an option or an install is wrong. The message names the cause and the cure."""
