"""A chat-completions server on loopback that gives queued replies. Import the `server` fixture to use it."""

import json
import os
import socket
import threading
from collections import deque
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ankyra.ask import ask

MODEL = "openai/scripted"
KEY = "test-Zq81xW04/pLm77+vKe3"


def reading(query, *statements, **others):
    """A model's first reply. Each statement is a (formula, quote) pair."""
    return {**wave(*statements, **others), "query": query}


def wave(*statements, **others):
    """A model's later reply. Each statement is (formula, quote) or (formula, quote, the id that it replaces)."""
    fields = ("formula", "quote", "replaces")
    return {"statements": [dict(zip(fields, statement, strict=False)) for statement in statements], **others}


def look(differing=None, **others):
    """A second look that agrees with all that it is shown, but for the differences given by id."""

    def reply(shown):
        ids = [item["id"] for item in (shown["query"], *shown["statements"])]
        differences = [(number, (differing or {}).get(number)) for number in ids]
        verdicts = [{"id": n, "verdict": "differs" if why else "same", "difference": why} for n, why in differences]
        return {"verdicts": verdicts, **others}

    return reply


class ScriptedServer(ThreadingHTTPServer):
    model = MODEL

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.api_base = f"http://127.0.0.1:{self.server_port}/v1"
        self.script = deque()
        self.requests = []
        self.closing = threading.Event()
        # A test that starts another server of its own adds it.
        self.reachable = [self.server_address]

    def reply(self, *contents, finish_reason="stop"):
        """Queues a completion for each text, dict to write as JSON, or function of what is shown that gives one."""
        for content in contents:
            self.script.append(lambda handler, content=content: handler.complete(content, finish_reason))

    def fail(self, status, message="it went wrong", times=1):
        for _ in range(times):
            self.respond(status, {"error": {"message": message}})

    def respond(self, status, body, headers=None):
        self.script.append(lambda handler: handler.send(status, body, headers))

    def hang_up(self):
        self.script.append(lambda handler: None)

    def stay_silent(self):
        self.script.append(lambda handler: self.closing.wait())

    def never_stop(self):
        """Sends a little at a time for ever, so that no read times out."""
        self.script.append(_Handler.trickle)

    def shown(self, call):
        """The data that the model was shown in a call."""
        return json.loads(self.requests[call]["messages"][1]["content"])


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(self.body)
        if self.server.script:
            self.server.script.popleft()(self)
        else:
            self.send(400, {"error": {"message": "the script has no reply left"}})

    def complete(self, content, finish_reason):
        if callable(content):
            content = content(json.loads(self.body["messages"][1]["content"]))
        text = json.dumps(content, ensure_ascii=False) if isinstance(content, dict) else content
        choice = {"index": 0, "finish_reason": finish_reason, "message": {"role": "assistant", "content": text}}
        usage = {"prompt_tokens": 100, "completion_tokens": 20, "total_tokens": 120}
        self.send(200, {"id": "1", "object": "chat.completion", "choices": [choice], "usage": usage})

    def send(self, status, body, headers=None):
        data = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(data)

    def trickle(self):
        self.send_response(200)
        self.end_headers()
        while not self.server.closing.wait(0.02):
            self.wfile.write(b" ")

    def log_message(self, *_):
        pass


@pytest.fixture
def server(monkeypatch):
    """A running server, with KEY as the only key. The test fails if this process looks up any other host."""
    for name in list(os.environ):
        if name.upper().endswith(("_API_KEY", "_AUTH_TOKEN", "_API_BASE", "_BASE_URL", "_PROXY")):
            monkeypatch.delenv(name)
    monkeypatch.delenv("ANKYRA_MODEL", raising=False)
    monkeypatch.delenv("ANKYRA_MODEL_TIMEOUT", raising=False)
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setattr("ankyra.llm.provider.FIRST_BACKOFF", 0.01)

    scripted, strays, resolve = ScriptedServer(), [], socket.getaddrinfo

    def resolve_only_the_server(host, port, *others, **options):
        if (host, port) not in scripted.reachable:
            strays.append((host, port))
            raise OSError("tests reach only the scripted server")
        return resolve(host, port, *others, **options)

    monkeypatch.setattr(socket, "getaddrinfo", resolve_only_the_server)
    threading.Thread(target=scripted.serve_forever, args=(0.01,), daemon=True).start()
    yield scripted
    scripted.closing.set()
    scripted.shutdown()
    scripted.server_close()
    assert not strays, strays


@pytest.fixture
def run(server):
    """Asks with the given replies, and checks that just those were asked for."""

    def run(text, *replies, **options):
        server.reply(*replies)
        result = ask(text, model=MODEL, api_base=server.api_base, **options)
        assert len(server.requests) == result.usage.calls == len(replies)
        return result

    return run
