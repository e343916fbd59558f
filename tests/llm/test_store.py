import stat

import pytest

from ankyra.llm.budget import Budget
from ankyra.llm.provider import Provider
from ankyra.llm.store import ReplyStore
from ankyra.logic.errors import InputError, ProviderError
from ankyra.result import Usage
from tests.llm.scripted import KEY, MODEL

MESSAGES = [{"role": "user", "content": "Скажи что-нибудь."}]
# As format 1 wrote it. Stores on users' disks depend on both the name and the content.
FORMAT_1 = (
    "8c0075878c0ad883ebde354768eb7f3b5b57ceb3ee290a215cfb8948ecdd4686.json",
    '{"format":1,"text":"Привет","prompt_tokens":12,"completion_tokens":3}\n',
)


def say(folder, api_base, model=MODEL, messages=MESSAGES, **options):
    provider = Provider(model, api_base, store=ReplyStore(folder), **options)
    return provider.complete(messages, lambda _: None), provider.usage


def test_a_stored_reply_needs_no_call_key_or_budget(server, tmp_path, monkeypatch):
    server.reply("hello")
    assert say(tmp_path, server.api_base) == ("hello", Usage(1, 100, 20, None))
    monkeypatch.delenv("OPENAI_API_KEY")
    assert say(tmp_path, server.api_base, budget=Budget(calls=0)) == ("hello", Usage(1, 100, 20, 0.0, stored=1))
    assert len(server.requests) == 1
    with pytest.raises(InputError, match="OPENAI_API_KEY"):
        say(tmp_path, server.api_base, reading=1)


def test_a_store_in_format_1_still_opens(tmp_path):
    (tmp_path / FORMAT_1[0]).write_text(FORMAT_1[1], "utf-8")
    said = say(tmp_path, "http://ann:pw@127.0.0.1:8000/v1/", reading=2, budget=Budget(calls=0))
    assert said == ("Привет", Usage(1, 12, 3, 0.0, stored=1))


def test_each_model_server_reading_and_request_has_its_own_reply(server, tmp_path):
    requests = [
        {"api_base": server.api_base},
        {"api_base": server.api_base, "reading": 1},
        {"api_base": server.api_base, "model": "openai/other"},
        {"api_base": server.api_base, "messages": [{"role": "user", "content": "Say more."}]},
        {"api_base": f"{server.api_base}/other"},
    ]
    server.reply(*"abcde")
    for _ in range(2):
        assert [say(tmp_path, **request)[0] for request in requests] == list("abcde")


def test_only_the_owner_can_read_it_and_it_holds_no_key(server, tmp_path):
    server.reply(f"the key is {KEY}")
    say(folder := tmp_path / "new" / "replies", server.api_base)
    (file,) = folder.iterdir()
    assert [stat.S_IMODE(path.stat().st_mode) for path in (folder, file)] == [0o700, 0o600]
    assert "the key is [hidden]" in file.read_text()


def test_a_failure_is_not_kept(server, tmp_path):
    server.fail(400)
    server.reply("half", finish_reason="length")
    for _ in range(2):
        with pytest.raises(ProviderError):
            say(tmp_path, server.api_base)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is damaged"),
        ("[1]", "is damaged"),
        ('{"format":1,"text":null,"prompt_tokens":1,"completion_tokens":1}', "is damaged"),
        ('{"format":2}', "is in format 2"),
    ],
)
def test_a_file_that_cannot_be_read_is_named_and_left_alone(server, tmp_path, content, message):
    server.reply("hello")
    say(tmp_path, server.api_base)
    (file,) = tmp_path.iterdir()
    file.write_text(content)
    with pytest.raises(InputError, match=f"{file.name} {message}"):
        say(tmp_path, server.api_base)
    assert file.read_text() == content


def test_a_store_that_is_no_folder_is_refused_before_any_call(server, tmp_path):
    (tmp_path / "file").touch()
    for folder in (tmp_path / "file", "", True):
        with pytest.raises(InputError, match="reply store"):
            say(folder, server.api_base)
    assert not server.requests
