"""Batches that a scripted model reads."""

import threading
import time

import pytest

import ankyra
from ankyra.llm.errors import PATIENCE
from ankyra.llm.provider import ATTEMPTS
from tests.batch.support import answers, invoke, read, write
from tests.llm.scripted import KEY, MODEL, look, reading

pytestmark = pytest.mark.usefixtures("shares")
NAMES = ["Ann", "Bob", "Cal", "Dee", "Eve", "Fay", "Gus", "Hal", "Ida", "Joe"]


def cats(count):
    return [{"id": name, "text": f"{name} is a cat. All cats purr. Does {name} purr?"} for name in NAMES[:count]]


def faithful(shown):
    if "query" in shown:
        return look()(shown)
    name = shown["text"].split()[0]
    rule = ("cat(?x) => purr(?x)", "All cats purr.")
    return reading(f"purr({name.lower()})", (f"cat({name.lower()})", f"{name} is a cat."), rule)


def run(server, problems, output, **settings):
    return ankyra.batch(problems, output, **{"model": MODEL, "api_base": server.api_base, **settings})


def all_yes(count):
    return [(name, "yes") for name in NAMES[:count]]


@pytest.mark.parametrize("readings", [1, 3])
def test_a_line_is_what_ask_gives_for_the_same_calls(server, output, readings):
    server.reply(*[faithful] * 4 * readings)
    tally = run(server, cats(1), output, readings=readings)
    result = ankyra.ask(cats(1)[0]["text"], model=MODEL, api_base=server.api_base, readings=readings)
    assert output.read_text() == f'{{"id":"Ann",{result.to_json()[1:]}\n'
    assert (result.answer, tally.usage) == ("yes", result.usage)
    assert len(server.requests) == 4 * readings


def test_calls_are_made_side_by_side_up_to_the_concurrency(server, output):
    together, under_way, most = threading.Barrier(3, timeout=30), [], []

    def slowly(shown):
        under_way.append(1)
        most.append(len(under_way))
        if len(most) <= 3:
            together.wait()
            time.sleep(0.1)
        under_way.pop()
        return faithful(shown)

    server.reply(*[slowly] * 12)
    run(server, cats(6), output, concurrency=3)
    assert (answers(output), max(most)) == (all_yes(6), 3)


def test_the_rate_and_the_usage_are_of_the_whole_run(server, tmp_path, output):
    times = []
    server.reply(*[lambda shown: times.append(time.monotonic()) or faithful(shown)] * 6)
    source, started = write(tmp_path / "p.jsonl", cats(3)), time.monotonic()
    ran = invoke(source, "-o", output, "--model", "openai/gpt-4o-mini", "--api-base", server.api_base, "--rate", 600)
    assert all(moment - started >= turn / 10 for turn, moment in enumerate(times))
    assert "6 model calls, 720 tokens, $0.0002" in ran.stderr


def test_a_cap_freezes_no_line_and_wastes_no_call(server, output):
    server.reply(*[faithful] * 10)
    for _ in range(3):
        with pytest.raises(ankyra.LimitError, match="problems are left"):
            run(server, cats(5), output, budget=ankyra.Budget(calls=3), concurrency=2)
    run(server, cats(5), output, budget=ankyra.Budget(calls=1))
    assert (sorted(answers(output)), len(server.requests)) == (all_yes(5), 10)
    assert [file.name for file in (output.parent / "results.jsonl.batch").iterdir()] == ["record"]


@pytest.mark.parametrize(("status", "times"), [(503, ATTEMPTS), (429, ATTEMPTS), (400, 1)])
def test_a_line_on_which_the_provider_fails_is_left_to_the_next_run(server, tmp_path, output, status, times):
    server.fail(status, times=times)
    server.reply(*[faithful] * 6)
    command = (write(tmp_path / "p.jsonl", cats(3)), "-o", output, "--model", MODEL, "--api-base", server.api_base)
    ran = invoke(*command, "--concurrency", 1)
    assert (ran.exit_code, len(read(output))) == (1, 2)
    assert "1 of 3 problems are left" in ran.stderr
    assert invoke(*command).exit_code == 0
    assert sorted(answers(output)) == all_yes(3)


@pytest.mark.parametrize(("status", "requests"), [(401, 1), (404, 1), (503, (PATIENCE + 1) * ATTEMPTS)])
def test_a_refused_key_or_an_outage_stops_the_run(server, output, status, requests):
    server.fail(status, times=100)
    with pytest.raises(ankyra.ProviderError, match="10 of 10 problems are left"):
        run(server, cats(10), output, concurrency=1)
    assert (len(server.requests), read(output)) == (requests, [])


def test_a_text_that_does_not_suit_the_model_gets_an_error_line(server, output):
    server.reply("{", finish_reason="length")
    server.fail(400, "This model's maximum context length is 8 tokens.")
    assert run(server, cats(2), output, concurrency=1).statuses == {"error": 2}
    assert "cut off" in output.read_text()
    assert "maximum context length" in output.read_text()


def test_a_missing_key_is_found_before_any_line_is_written(server, output, monkeypatch):
    monkeypatch.delenv("OPENAI_API_KEY")
    with pytest.raises(ankyra.InputError, match="needs a key"):
        run(server, [{"id": "bad"}, *cats(1)], output)
    assert not output.read_bytes()


def test_a_store_repeats_a_batch_with_no_key(server, tmp_path, output, monkeypatch):
    server.reply(*[faithful] * 4)
    run(server, cats(2), output, store=tmp_path / "store")
    monkeypatch.delenv("OPENAI_API_KEY")
    assert run(server, cats(2), tmp_path / "again", store=tmp_path / "store").usage.stored == 4
    assert (tmp_path / "again").read_bytes() == output.read_bytes()


def test_no_key_or_address_reaches_a_file_or_a_worker(server, tmp_path, output, shares):
    server.reply(faithful, faithful, f"Your key is {KEY}.")
    server.fail(401, f"{KEY} is wrong")
    with pytest.raises(ankyra.ProviderError) as caught:
        run(server, cats(2), output, api_base=server.api_base.replace("//", "//ann:sesame99@"), concurrency=1)
    files = [file.read_bytes() for file in tmp_path.rglob("*") if file.is_file()]
    everything = b"".join([*shares, *files]).decode(errors="replace")
    assert "Your key is [hidden]" in everything
    assert not any(secret in everything + str(caught.value) for secret in (KEY, "sesame99"))
    assert "127.0.0.1" not in everything
