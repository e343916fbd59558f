"""Importing litellm quietly, and checking a model's settings before anything is sent."""

import logging
import math
import os
import threading
from functools import cache
from types import ModuleType
from urllib.parse import urlsplit

from ankyra.llm.errors import SetupError

CALL_THREAD = "ankyra-model-call"
DEFAULT_DEADLINE = 180.0

# These log addresses, headers and bodies, any of which may hold a key.
_WIRE_LOGGERS = (
    "LiteLLM",
    "httpx",
    "httpx2",
    *(f"openai.{part}" for part in ("_base_client", "_legacy_response", "_response", "_retry")),
    *(f"httpcore{version}.{part}" for version in ("", "2") for part in ("connection", "http11", "http2", "proxy")),
)
# Merely naming one of these makes litellm start a sign-in on standard output and wait for it.
_INTERACTIVE_PROVIDERS = ("chatgpt", "github_copilot")
# These may need no key, and have no host of their own to default to.
_SELF_HOSTED_PROVIDERS = ("azure_ai", "hosted_vllm", "litellm_proxy", "lm_studio", "xinference")
# Any one of these will do. litellm's own report is wrong for Azure, and silent for Cohere.
_KEY_VARIABLES = {
    "azure": ("AZURE_API_KEY", "AZURE_OPENAI_API_KEY", "AZURE_AD_TOKEN", "AZURE_CLIENT_ID"),
    "cohere_chat": ("COHERE_API_KEY", "CO_API_KEY"),
}


@cache
def load_litellm() -> ModuleType:
    """The import takes seconds, and by default would fetch a price list and load any `.env` nearby."""
    os.environ.setdefault("LITELLM_LOCAL_MODEL_COST_MAP", "True")
    os.environ.setdefault("LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS", "True")
    os.environ.setdefault("LITELLM_MODE", "PRODUCTION")
    import litellm

    litellm.suppress_debug_info = True
    logging.getLogger("LiteLLM").setLevel(logging.ERROR)
    for name in _WIRE_LOGGERS:
        logging.getLogger(name).addFilter(lambda _: threading.current_thread().name != CALL_THREAD)
    return litellm


def deadline() -> float:
    """The seconds that one request may take in all."""
    setting = os.environ.get("ANKYRA_MODEL_TIMEOUT", "").strip()
    try:
        seconds = float(setting or DEFAULT_DEADLINE)
    except ValueError:
        seconds = math.nan
    if not 0 < seconds <= 86_400:
        raise SetupError(f"ANKYRA_MODEL_TIMEOUT must be a number of seconds, up to 86400, not {setting!r}")
    return seconds


def check_address(api_base: str) -> None:
    try:
        address = urlsplit(api_base)
        usable = address.scheme in ("http", "https") and bool(address.hostname) and address.port != 0
    except ValueError:
        usable = False
    if not usable or " " in api_base or not api_base.isprintable():
        # The address is not repeated: it may hold a password.
        raise SetupError("api_base must be an http or https address, such as http://localhost:8000/v1")


def check_model(model: str, api_base: str | None) -> None:
    """Refuses an unknown provider or a missing key, without using the network."""
    if model.partition("/")[0] in _INTERACTIVE_PROVIDERS:
        raise SetupError(f"model {model!r} needs an interactive sign-in; choose a provider that takes a key")
    litellm = load_litellm()
    try:
        name, provider, key, address = litellm.get_llm_provider(model, api_base=api_base)
    except litellm.BadRequestError:
        name = None
    if not name:
        raise SetupError(
            f'unknown model {model!r}: write "builtin", or PROVIDER/MODEL as litellm names it, '
            'such as "deepseek/deepseek-chat"'
        )
    if provider in _SELF_HOSTED_PROVIDERS:
        if not (address or api_base):
            raise SetupError(f"model {model!r} needs the address of its server: give api_base")
    elif missing := _missing_key(model, provider, key, by_default_address=bool(address) and not api_base):
        hint = " (to any value, if the server needs no key)" if api_base else ""
        raise SetupError(f"model {model!r} needs a key: set {missing}{hint}")
    value = os.environ.get(_usual_variable(provider), "")
    if not (value.isascii() and value.isprintable()):
        raise SetupError(f"{_usual_variable(provider)} holds a line break or another character that no key has")


def check_price(model: str) -> None:
    """Refuses a model that a cap on cost could not stop."""
    litellm = load_litellm()
    name, provider = litellm.get_llm_provider(model)[:2]
    if not any(listed in litellm.model_cost for listed in (name, f"{provider}/{name}")):
        raise SetupError(f"the price of model {model!r} is not known, so its cost cannot be capped: cap its calls")


def _missing_key(model: str, provider: str, found_key: str | None, by_default_address: bool) -> str | None:
    """The variable to set, if one is missing. Cloud credentials, as for Bedrock, are left to their own libraries."""
    litellm, usual = load_litellm(), _usual_variable(provider)
    if found_key:
        return None
    if variables := _KEY_VARIABLES.get(provider):
        return None if any(map(os.environ.get, variables)) else variables[0]
    reported = litellm.validate_environment(model)["missing_keys"]
    if missing := [name for name in reported if name.endswith(("_API_KEY", "_API_TOKEN")) and name not in os.environ]:
        return " or ".join(missing)
    if usual in os.environ and not os.environ[usual].strip():
        return usual
    # litellm does not report on all of these, and would fall back on sending them OPENAI_API_KEY.
    if by_default_address and provider in litellm.openai_compatible_providers:
        return f"the variable that litellm documents for {provider}, usually {usual}"
    return None


def _usual_variable(provider: str) -> str:
    return f"{provider.upper().replace('-', '_')}_API_KEY"
