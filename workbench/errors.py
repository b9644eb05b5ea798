"""Failures that are explained to the user in a sentence."""


class WorkbenchError(Exception):
    """Bad input or a refused request. The message names the cause; nothing was changed."""


class UnseenValuesWarning(UserWarning):
    """A transformer met categories that it was not fitted on."""


class ReadinessWarning(UserWarning):
    """`make_model_ready` left something to the user, such as a possible leak."""


class CancelledError(Exception):
    """The user stopped the work. Nothing was changed."""
