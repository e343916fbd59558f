import json
import logging
import os
import time
from base64 import b64encode
from urllib.parse import quote

import pytest

from ankyra.llm import setup
from ankyra.llm.errors import ProviderDownError, RefusedError, UnfitError
from ankyra.llm.provider import ATTEMPTS, Provider
from ankyra.logic.errors import InputError, ProviderError
from ankyra.result import Usage
from tests.llm.scripted import KEY, MODEL

MESSAGES = [{"role": "user", "content": "Say anything."}]


def complete(server, api_base=None):
    return Provider(MODEL, api_base or server.api_base).complete(MESSAGES, lambda _: None)


def failure(server, api_base=None):
    with pytest.raises(ProviderError) as caught:
        complete(server, api_base)
    assert type(caught.value) in (ProviderError, ProviderDownError, RefusedError, UnfitError)
    assert (caught.value.__cause__, caught.value.__context__) == (None, None)
    assert str(caught.value).isprintable()
    assert "Traceback" not in str(caught.value)
    return str(caught.value)


def test_a_request_holds_nothing_that_a_provider_might_refuse(server):
    server.reply("hello")
    assert complete(server) == "hello"
    assert server.requests == [{"model": "scripted", "messages": MESSAGES}]


def test_a_provider_with_another_protocol(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    for stop_reason in ("end_turn", "max_tokens"):
        content, usage = [{"type": "text", "text": "hello"}], {"input_tokens": 7, "output_tokens": 3}
        server.respond(200, {"model": "scripted", "content": content, "stop_reason": stop_reason, "usage": usage})
    provider = Provider("anthropic/scripted", server.api_base.removesuffix("/v1"))
    assert provider.complete(MESSAGES, lambda _: None) == "hello"
    assert provider.usage == Usage(1, 7, 3, None)
    with pytest.raises(ProviderError, match="cut off"):
        provider.complete(MESSAGES, lambda _: None)


def test_litellm_is_told_to_fetch_and_load_nothing(server):
    assert setup.load_litellm().suppress_debug_info
    names = ("LITELLM_LOCAL_MODEL_COST_MAP", "LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS", "LITELLM_MODE")
    assert [os.environ[name] for name in names] == ["True", "True", "PRODUCTION"]


@pytest.mark.parametrize("status", [408, 429, 500, 502, 503, 529])
def test_a_passing_failure_is_retried(server, status):
    server.fail(status, times=2)
    server.reply("hello")
    provider, attempts = Provider(MODEL, server.api_base), []
    assert provider.complete(MESSAGES, attempts.append) == "hello"
    assert (attempts, len(server.requests), provider.usage.calls) == ([1, 2, 3], 3, 1)


def test_a_dropped_connection_is_retried(server):
    server.hang_up()
    server.reply("hello")
    assert complete(server) == "hello"


def test_retries_back_off_and_end(server, monkeypatch, capfd):
    pauses = []
    monkeypatch.setattr("ankyra.llm.provider.FIRST_BACKOFF", 2)
    monkeypatch.setattr("tenacity.nap.time", type("Clock", (), {"sleep": pauses.append}))
    server.fail(503, "overloaded", times=10)
    assert failure(server) == f"{MODEL} failed: overloaded (tried 3 times)"
    assert (len(server.requests), pauses) == (ATTEMPTS, [2, 4])
    assert capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("status", "cause"),
    [(400, "failed"), (401, "refused the key"), (402, "failed"), (403, "failed"), (404, "was not found")],
)
def test_a_lasting_failure_is_not_retried(server, status, cause):
    server.fail(status, "no\n\x1bgood", times=2)
    assert failure(server) == f"{MODEL} {cause}: no good"
    assert len(server.requests) == 1


@pytest.mark.filterwarnings("ignore:Pydantic serializer")
@pytest.mark.parametrize("body", [b"<html>", b"", {}, {"choices": []}, {"choices": [{"message": {"content": [1]}}]}])
def test_a_response_that_is_no_completion_is_a_failure(server, body):
    for _ in range(ATTEMPTS):
        server.respond(200, body)
    assert MODEL in failure(server)


@pytest.mark.parametrize(("reason", "cause"), [("length", "cut off"), ("content_filter", "content filter")])
def test_an_unfinished_reply_is_a_failure_even_if_it_parses(server, reason, cause):
    server.reply({"statements": [], "query": "p"}, finish_reason=reason)
    assert cause in failure(server)
    assert len(server.requests) == 1


def test_no_content_is_an_empty_reply(server):
    server.reply(None)
    assert complete(server) == ""


@pytest.mark.parametrize("behaviour", ["stay_silent", "never_stop"])
def test_a_model_that_never_finishes_meets_the_deadline(server, monkeypatch, behaviour):
    setup.load_litellm()
    monkeypatch.setenv("ANKYRA_MODEL_TIMEOUT", "0.3")
    for _ in range(ATTEMPTS):
        getattr(server, behaviour)()
    started = time.monotonic()
    assert "timed out; ANKYRA_MODEL_TIMEOUT allows 0.3 s" in failure(server)
    assert time.monotonic() - started < 5


def test_usage_adds_up(server):
    server.reply("one", "two")
    provider = Provider("openai/gpt-4o-mini", server.api_base)
    for _ in range(2):
        provider.complete(MESSAGES, lambda _: None)
    prices = setup.load_litellm().model_cost["gpt-4o-mini"]
    cost = 200 * prices["input_cost_per_token"] + 40 * prices["output_cost_per_token"]
    assert provider.usage == Usage(2, 200, 40, pytest.approx(cost))


def test_cost_is_unknown_without_a_count_of_tokens(server):
    server.respond(200, {"choices": [{"message": {"content": "hello"}}]})
    provider = Provider("openai/gpt-4o-mini", server.api_base)
    provider.complete(MESSAGES, lambda _: None)
    assert provider.usage == Usage(1, 0, 0, None)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("nonesuch", "unknown model 'nonesuch'"),
        ("nonesuch/large", "unknown model"),
        ("openai/", "unknown model"),
        ("deepseek/deepseek-chat", "set DEEPSEEK_API_KEY"),
        ("anthropic/some-model", "set ANTHROPIC_API_KEY"),
        ("gemini/some-model", "GEMINI_API_KEY"),
        ("azure/some-model", "set AZURE_API_KEY"),
        ("cohere_chat/some-model", "set COHERE_API_KEY"),
        ("sambanova/some-model", "SAMBANOVA_API_KEY"),
        ("hosted_vllm/some-model", "give api_base"),
    ],
)
def test_a_model_that_cannot_be_called_is_bad_input(server, model, message):
    with pytest.raises(InputError, match=message):
        Provider(model, None)


@pytest.mark.parametrize("value", [None, "", "  ", f"{KEY}\n", f"“{KEY}”"])
def test_a_missing_or_mangled_key_is_named(server, monkeypatch, value):
    monkeypatch.delenv("OPENAI_API_KEY")
    if value is not None:
        monkeypatch.setenv("OPENAI_API_KEY", value)
    with pytest.raises(InputError, match="OPENAI_API_KEY") as caught:
        complete(server)
    assert KEY not in str(caught.value)
    assert not server.requests


def test_a_self_hosted_server_needs_no_key(server, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    server.reply("hello")
    assert Provider("hosted_vllm/scripted", server.api_base).complete(MESSAGES, lambda _: None) == "hello"


@pytest.mark.parametrize("form", ["ann:hunter22@{}", "ftp://ann:hunter22@{}", "http://ann:hunter22@{}x", "http://"])
def test_a_bad_address_is_refused_and_not_repeated(server, form):
    with pytest.raises(InputError, match="api_base must be") as caught:
        complete(server, form.format(f"127.0.0.1:{server.server_port}"))
    assert "hunter22" not in str(caught.value)
    assert caught.value.__context__ is None


@pytest.mark.parametrize("seconds", ["soon", "0", "-1", "nan", "inf"])
def test_a_bad_deadline_is_refused(server, monkeypatch, seconds):
    monkeypatch.setenv("ANKYRA_MODEL_TIMEOUT", seconds)
    with pytest.raises(InputError, match="ANKYRA_MODEL_TIMEOUT"):
        complete(server)


@pytest.mark.parametrize("status", [401, 500])
@pytest.mark.parametrize("echo", [KEY, quote(KEY, safe=""), KEY.replace("/", "\\/"), f"{KEY[:9]}*****{KEY[-4:]}"])
def test_an_echoed_key_reaches_no_error_log_or_stream(server, caplog, capfd, status, echo):
    caplog.set_level(logging.DEBUG)
    for _ in range(ATTEMPTS):
        server.respond(status, {"error": {"message": f"Incorrect key {echo} given"}}, {"X-Echo": echo})
    message = failure(server)
    assert "Incorrect key [hidden] given" in message
    assert "Zq81" not in caplog.text + "".join(capfd.readouterr())


def test_a_key_in_a_reply_is_hidden_however_json_spells_it(server):
    escaped = "".join(f"\\u{ord(character):04X}" for character in KEY)
    server.reply(f'["{KEY}", "{escaped}"]')
    assert json.loads(complete(server)) == ["[hidden]", "[hidden]"]


def test_a_placeholder_key_that_is_a_word_of_the_text_can_be_quoted(server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "anything")
    server.reply("Say anything")
    assert complete(server) == "Say anything"


@pytest.mark.parametrize(
    "form", ["http://ann:Zq81%40pw@{}/v1", "http://{}/v1?code=Zq81-code", "http://{}/Zq81aaaabbbbccccddddeeee/v1"]
)
def test_credentials_in_the_address_reach_no_error_or_log(server, caplog, capfd, form):
    caplog.set_level(logging.DEBUG)
    address, basic = form.format(f"127.0.0.1:{server.server_port}"), b64encode(b"ann:Zq81@pw").decode()
    server.fail(403, f"{address} is closed" + (f" to {basic} with Zq81@pw" if "@" in address else ""))
    everything = failure(server, address) + caplog.text + "".join(capfd.readouterr())
    assert "is closed" in everything
    assert "Zq81" not in everything
    assert basic not in everything


def test_the_logs_of_the_rest_of_the_program_are_left_alone(server, caplog):
    setup.load_litellm()
    logging.getLogger("httpx").warning("still heard")
    assert caplog.messages == ["still heard"]


@pytest.mark.parametrize(
    ("header", "pause"), [("7", 7), ("1", 2), ("86400", 60), ("Wed, 21 Oct 2026 07:28:00 GMT", 2), ("-5", 2)]
)
def test_a_retry_waits_as_long_as_the_server_asks(server, monkeypatch, header, pause):
    pauses = []
    monkeypatch.setattr("ankyra.llm.provider.FIRST_BACKOFF", 2)
    monkeypatch.setattr("tenacity.nap.time", type("Clock", (), {"sleep": pauses.append}))
    server.respond(429, {"error": {"message": "slow down"}}, {"Retry-After": header})
    server.reply("hello")
    assert (complete(server), pauses) == ("hello", [pause])


def test_later_readings_have_seeds_of_their_own(server):
    server.reply("a", "b", "c")
    for reading in range(3):
        Provider(MODEL, server.api_base, reading=reading).complete(MESSAGES, lambda _: None)
    assert [request.get("seed") for request in server.requests] == [None, 1, 2]


def test_a_provider_that_takes_no_seed_is_sent_none(server, monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", KEY)
    content, usage = [{"type": "text", "text": "hello"}], {"input_tokens": 7, "output_tokens": 3}
    server.respond(200, {"model": "scripted", "content": content, "stop_reason": "end_turn", "usage": usage})
    provider = Provider("anthropic/scripted", server.api_base.removesuffix("/v1"), reading=2)
    assert provider.complete(MESSAGES, lambda _: None) == "hello"
    assert "seed" not in server.requests[0]
