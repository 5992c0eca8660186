"""The one exception that users need to catch."""


class InputError(ValueError):
    """A fault in the data or the settings. The message names the cause and the remedy."""
