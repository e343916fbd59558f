"""What a worker does with a share of the problems. It writes no file, and calls no model."""

import pickle
import warnings
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib.metadata import version
from time import monotonic
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

import orjson

from ankyra.ask import ask
from ankyra.batch.backlog import digest
from ankyra.batch.problems import Problem
from ankyra.batch.tally import ERROR
from ankyra.engine import solve
from ankyra.llm.relay import Relay, ReplyWanted, Request
from ankyra.logic.errors import AnkyraError, InputError, TheoryWarning
from ankyra.logic.printer import show
from ankyra.result import Result

if TYPE_CHECKING:
    from ankyra.policy import Policy

# After this long a worker hands back the rest of its share, so that slow problems are spread over the workers.
LONGEST_TURN = 0.3
# A reading that the clock cuts short at another place each time would ask for replies without end.
_MOST_UNUSED_REPLIES = 10
# SQLite holds a value of 10**9 bytes at most.
MAX_RESULT_SIZE = 900_000_000


class PackedPolicy(NamedTuple):
    """A policy as it prints, so that its comments, its layout and its place do not count among the settings."""

    text: str
    document: str | None

    @classmethod
    def of(cls, policy: "Policy") -> "PackedPolicy":
        program = policy.program
        questions = [] if policy.questions == program.outputs else [f"?- {show(each)}" for each in policy.questions]
        return cls("".join(f"{each}.\n" for each in (*program.shown, *questions)), program.text)


class Settings(NamedTuple):
    """All that an answer depends on, but for its problem and the model's replies."""

    logic: str | None
    timeout: float | None
    # Options of `ask`.
    reading: dict[str, Any]
    policy: PackedPolicy | None

    def as_recorded(self) -> dict[str, object]:
        policy = self.policy and digest(orjson.dumps(list(self.policy)))
        return {"policy": policy, "logic": self.logic, "timeout": self.timeout, **self.reading}


@dataclass
class Task:
    problem: Problem
    replies: dict[str, str] = field(default_factory=dict)
    # How often a worker died with it in hand.
    deaths: int = 0


class Outcome(NamedTuple):
    """A line of output, or the requests to the model that must be answered first."""

    status: str = ""
    output: bytes = b""
    wanted: tuple[Request, ...] = ()


class WorkerDied(Exception):
    """With a share in hand."""


class Workers(Protocol):
    def slots(self) -> int:
        """How many shares may be out at a time."""

    def run(self, share: bytes) -> bytes:
        """`answer_share`, in another process. Any number of threads may call it. Raises WorkerDied."""

    def close(self) -> None: ...


@cache
def release() -> str:
    return version("ankyra")


def answer_share(share: bytes) -> bytes:
    """From pickled settings and tasks to the pickled outcomes of the first tasks, and the seconds that they took."""
    settings, tasks = pickle.loads(share)
    warnings.filterwarnings("ignore", category=TheoryWarning)
    outcomes, started = [], monotonic()
    for task in tasks:
        outcomes.append(_outcome(task, settings))
        if monotonic() - started > LONGEST_TURN:
            break
    return pickle.dumps((outcomes, monotonic() - started))


def _outcome(task: Task, settings: Settings) -> Outcome:
    relay = Relay(task.replies)
    try:
        result = _answer(orjson.loads(task.problem.fields), settings, relay)
        if len(output := task.problem.result_line(result.to_json())) <= MAX_RESULT_SIZE:
            return Outcome(result.status, output)
        message = f"the result is larger than {MAX_RESULT_SIZE:,} bytes"
    except ReplyWanted:
        if len(relay.unused) <= _MOST_UNUSED_REPLIES:
            return Outcome(wanted=tuple(relay.wanted))
        message = "the solver runs out of time at another point in each wave; give it a longer timeout"
    except AnkyraError as error:
        message = str(error)
    except MemoryError:
        message = "the memory ran out"
    except Exception as error:
        message = f"a fault in Ankyra: {error!r:.300}"
    return Outcome(ERROR, task.problem.error_line(message))


def _answer(fields: dict[str, str], settings: Settings, relay: Relay) -> Result:
    logic, timeout = settings.logic or fields.get("logic", "auto"), settings.timeout
    if "theory" in fields:
        if settings.policy:
            raise InputError('under a policy, a problem is a case in words: give it a "text", not a "theory"')
        return solve(fields["theory"], fields.get("query"), fields.get("syntax", "ank"), logic, timeout)
    options = {"theory": settings.policy and _unpacked(settings.policy), **settings.reading}
    return ask(fields["text"], fields.get("question"), logic=logic, timeout=timeout, budget=relay, **options)


@lru_cache(maxsize=1)
def _unpacked(packed: PackedPolicy) -> "Policy":
    from ankyra.policy import Policy

    return Policy(*packed)
