"""Failures that every question would meet, told apart from those of one question, so that a long run can stop."""

from ankyra.logic.errors import InputError, ProviderError


class SetupError(InputError):
    """A model, key, address or reply store that cannot be used."""


class ProviderDownError(ProviderError):
    """A provider that refuses the key, lacks the model, or still fails after the retries."""
