"""The one exception that users need to catch."""


class InputError(ValueError):
    """A fault in the data or the settings. The message names the cause and the remedy."""


class ScoringWarning(UserWarning):
    """Some rows were scored with a stand-in for what they hold, or an export may not run."""
