"""Failures that every question would meet, told apart from those of one question, so that a long run can stop."""

from ankyra.logic.errors import InputError, ProviderError

# After this many problems in a row meet a provider that is down, a long run asks no more.
PATIENCE = 5


class SetupError(InputError):
    """A model, key, address or reply store that cannot be used."""


class ProviderDownError(ProviderError):
    """A provider that refuses the key, lacks the model, or still fails after the retries."""


class RefusedError(ProviderDownError):
    """A provider that refuses the key, wants payment, or lacks the model. Waiting does not mend it."""


class UnfitError(ProviderError):
    """A text that does not suit the model: it or its reply is too long, or a content filter stops it."""
