"""Finding the credentials that a call could carry, and hiding them in what comes back."""

import os
import re
from base64 import b64encode
from collections.abc import Iterator
from urllib.parse import unquote

_SECRET_VARIABLE = re.compile(r"(?:KEY|KEY_ID|TOKEN|SECRET|PASSWORD|CREDENTIALS)\Z", re.IGNORECASE)
_LOGIN = re.compile(r"://([^/\s]+)@")
_URL_TOKEN = re.compile(r"(?<==)[^&#]+|(?<=/)[\w%-]{20,}(?=/|\Z)")
_PARTLY_MASKED = re.compile(r"(?<![\w*-])[\w-]*\*{3}[\w*-]*")
# Anything shorter is a placeholder such as "none", and hiding it would damage ordinary words.
_SHORTEST_KEY = 6
_HIDDEN = "[hidden]"


def hide_in_error(message: str, api_base: str | None) -> str:
    """Also hides the ends of a key, which providers show as `sk-ab***yz`."""
    return _PARTLY_MASKED.sub(_HIDDEN, _hide(message, set(_credentials(api_base))))


def hide_in_reply(reply: str, prompt: str, api_base: str | None) -> str:
    """A placeholder key may be a word of the prompt; the model has to be able to quote that."""
    return _hide(reply, {secret for secret in _credentials(api_base) if secret not in prompt})


def _credentials(api_base: str | None) -> Iterator[str]:
    tokens = [value.strip() for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)]
    tokens += map(unquote, _URL_TOKEN.findall(api_base or ""))
    for address in (api_base or "", *os.environ.values()):
        for login in map(unquote, _LOGIN.findall(address)):
            yield login
            tokens += [login.partition(":")[2], b64encode(login.encode(errors="replace")).decode()]
    yield from (token for token in tokens if len(token) >= _SHORTEST_KEY)


def _hide(text: str, secrets: set[str]) -> str:
    for secret in sorted(secrets, key=len, reverse=True):
        text = re.sub("".join(map(_spellings, secret)), _HIDDEN, text, flags=re.IGNORECASE)
    return text


def _spellings(character: str) -> str:
    """A pattern for the character as it is, or as JSON or a URL escapes it."""
    in_url = "".join(f"%{byte:02x}" for byte in character.encode(errors="replace"))
    return rf"(?:\\?{re.escape(character)}|\\u{ord(character):04x}|{in_url})"
