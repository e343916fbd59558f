import time
from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from ankyra.llm.budget import Budget
from ankyra.llm.provider import Provider
from ankyra.logic.errors import InputError, LimitError
from tests.llm.scripted import MODEL

PRICED = "openai/gpt-4o-mini"


def say(server, budget, model=MODEL):
    provider = Provider(model, server.api_base, budget=budget)
    try:
        return provider.complete([{"role": "user", "content": "Say anything."}], lambda _: None)
    except LimitError as error:
        return str(error)


def test_providers_that_share_a_budget_never_pass_its_calls(server):
    server.reply(*["hello"] * 8)
    budget = Budget(calls=3)
    with ThreadPoolExecutor(8) as pool:
        said = sorted(pool.map(lambda _: say(server, budget), range(8)))
    assert said == ["hello"] * 3 + ["the cap of 3 model calls was reached"] * 5
    assert len(server.requests) == 3


def test_a_call_and_its_retries_are_one_call(server):
    server.fail(503, times=2)
    server.reply("hello")
    assert say(server, Budget(calls=1)) == "hello"


def test_no_call_starts_once_the_money_is_spent(server):
    server.reply("one", "two", "three")
    budget = Budget(cost=0.00004)  # Each reply costs $0.000027.
    assert [say(server, budget, PRICED) for _ in range(2)] == ["one", "two"]
    assert "on cost was reached" in say(server, budget, PRICED)
    assert len(server.requests) == 2


def test_calls_side_by_side_pass_the_cost_by_one_call_at_most(server):
    server.reply(*["hello"] * 8)
    budget = Budget(cost=0.00004)
    with ThreadPoolExecutor(8) as pool:
        said = list(pool.map(lambda _: say(server, budget, PRICED), range(8)))
    assert said.count("hello") == len(server.requests) == 2


def test_calls_run_side_by_side_while_the_money_covers_them(server):
    together = Barrier(4, timeout=20)
    server.script.extend([lambda handler: (together.wait(), handler.complete("hello", "stop"))] * 4)
    budget = Budget(cost=1)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda _: say(server, budget, PRICED), range(4))) == ["hello"] * 4


def test_the_rate_holds_across_threads_and_counts_retries(server):
    server.reply("warm")
    say(server, Budget())
    server.fail(503, times=2)
    server.reply(*["hello"] * 3)
    budget, started = Budget(per_minute=600), time.monotonic()
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(lambda _: say(server, budget), range(3))) == ["hello"] * 3
    assert time.monotonic() - started >= 0.4


def test_a_cost_that_cannot_be_known_is_not_taken_for_nothing(server):
    with pytest.raises(InputError, match="cannot be capped"):
        say(server, Budget(cost=1))
    assert not server.requests
    server.respond(200, {"choices": [{"message": {"content": "hello"}}]})
    budget = Budget(cost=1)
    assert say(server, budget, PRICED) == "hello"
    assert "did not report its usage" in say(server, budget, PRICED)


@pytest.mark.parametrize(
    "cap",
    [
        {"calls": -1},
        {"calls": 1.5},
        {"calls": True},
        {"cost": -1},
        {"cost": float("nan")},
        {"cost": "1"},
        {"per_minute": 0},
    ],
)
def test_a_bad_cap_is_refused(cap):
    with pytest.raises(InputError, match="the cap on"):
        Budget(**cap)
