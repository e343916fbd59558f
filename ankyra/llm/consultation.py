"""One question put to a model: its readings, side by side, and the retelling of the result."""

import os
from collections.abc import Callable
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from dataclasses import replace

from ankyra.inquiry.source import excerpt
from ankyra.llm.budget import Budget
from ankyra.llm.provider import Provider
from ankyra.llm.reader import ModelReader
from ankyra.llm.replies import Narration, ReplyError
from ankyra.llm.store import ReplyStore
from ankyra.llm.waves import Settings
from ankyra.logic.errors import LimitError, ProviderError
from ankyra.result import Result

MAX_STEPS_NARRATED = 200


class Consultation:
    def __init__(
        self,
        text: str,
        question: str,
        settings: Settings,
        *,
        model: str,
        api_base: str | None,
        store: str | os.PathLike[str] | None,
        budget: Budget | None,
        progress: Callable[[str], None] | None,
    ) -> None:
        self._text, self._question, self._settings = text, question, settings
        self._gate = settings.begin(text, question).gate
        self._model, self._api_base, self._budget = model, api_base, budget
        self._store = None if store is None else ReplyStore(store)
        self._progress = progress or (lambda _: None)
        self._is_abandoned = False

    def read(self, readings: int) -> list[Result]:
        providers = [self._provider(reading) for reading in range(readings)]
        # A model that obeys the text would obey it in the second look too, so it is not shown the text at all.
        if orders := self._gate.document.orders() + self._gate.asked.stem.orders():
            detail = f"{excerpt(orders[0].text)} tells the reader what to answer or to ignore; remove it, or reword it"
            return [Result.unreadable(detail, self._text, self._gate.document.orders())]
        if readings == 1:
            return [self._read(providers[0], "")]
        with ThreadPoolExecutor(readings) as pool:
            pending = [pool.submit(self._read, provider, f"Reading {n}. ") for n, provider in enumerate(providers, 1)]
            try:
                for finished in as_completed(pending):
                    finished.result()
            except BaseException:
                self._is_abandoned = True  # After a failure or Ctrl-C, the other readings make no further call.
                raise
        return [reading.result() for reading in pending]

    def narrate(self, result: Result) -> Result:
        """Nothing checks the retelling, so it only stands beside the steps. If it fails, the result still stands."""
        if not result.steps:
            return result
        steps = [str(step) for step in result.steps]
        if (excess := len(steps) - MAX_STEPS_NARRATED) > 0:
            steps[MAX_STEPS_NARRATED // 2 : -MAX_STEPS_NARRATED // 2] = [f"({excess} steps are left out)"]
        claims, provider = result.claims(), self._provider(0)
        state = {name: claims[name] for name in ("status", "answer", "reason", "hypotheses")} | {"steps": steps}
        try:
            reply = self._reader(provider, "").request("narrate", state, Narration, "Retelling the proof")
            result = replace(result, narration=reply.narration)
        except (ReplyError, LimitError, ProviderError) as error:
            self._progress(f"There is no narration: {error}")
        return replace(result, usage=result.usage + provider.usage)

    def _read(self, provider: Provider, label: str) -> Result:
        result = self._settings.read(self._reader(provider, label))
        return replace(result, usage=provider.usage)

    def _reader(self, provider: Provider, label: str) -> ModelReader:
        def before_call(line: str) -> None:
            if self._is_abandoned:
                raise CancelledError
            self._progress(label + line)

        given = {"text": self._text, "question": self._question}
        return ModelReader(provider, given, before_call, self._settings.instructions)

    def _provider(self, reading: int) -> Provider:
        return Provider(self._model, self._api_base, reading=reading, store=self._store, budget=self._budget)
