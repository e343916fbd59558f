import pytest

from ankyra.batch import setup
from ankyra.batch.answering import answer_share


@pytest.fixture
def output(tmp_path):
    return tmp_path / "results.jsonl"


@pytest.fixture
def shares(monkeypatch):
    """Has threads stand in for the worker processes, which are slow to start. It lists what they were sent."""
    sent = []

    class Threads:
        def __init__(self, _):
            pass

        def slots(self):
            return 2

        def run(self, share):
            sent.append(share)
            return answer_share(share)

        def close(self):
            pass

    monkeypatch.setattr(setup, "Processes", Threads)
    return sent
