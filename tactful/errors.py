"""The program's base error."""


class TactfulError(Exception):
    """A failure whose message is shown to the user as it is."""
