"""What can go wrong with what is kept. Every message is fit to show to the user."""


class StoreError(Exception):
    """Redis could not be used."""


class Busy(StoreError):
    """Too many are already waiting."""


class Withdrawn(StoreError):
    """A turn lost its place, so it may store nothing."""


class Refused(StoreError):
    """The change asked for breaks a stated limit or rule."""
