"""Callers' texts wait here, and are extracted together."""

import asyncio
from collections import deque
from dataclasses import dataclass

from zhailu.batching import in_batches
from zhailu.extractor import Extractor
from zhailu.forms.definition import Form
from zhailu.results import Line
from zhailu.workbench.web.guard import overloaded

MAX_WAITING_REQUESTS = 1000
MAX_WAITING_CHARACTERS = 4_000_000
_TURN_CHARACTERS = 4000
_LANES = 2
"""One long record then holds up nobody else."""


@dataclass(frozen=True, slots=True)
class _Turn:
    extractor: Extractor
    form: Form
    texts: list[str]
    answer: asyncio.Future[list[Line]]


class ExtractionQueue:
    """A large request takes many turns, so small ones pass between them. Only the event loop touches this."""

    def __init__(self) -> None:
        self._turns: deque[_Turn] = deque()
        self._lanes: set[asyncio.Task[None]] = set()
        self._requests = self._characters = 0

    async def extract(self, extractor: Extractor, form: Form, texts: list[str]) -> list[Line]:
        size = sum(map(len, texts))
        if self._requests >= MAX_WAITING_REQUESTS or self._characters + size > MAX_WAITING_CHARACTERS:
            raise overloaded()
        self._requests, self._characters = self._requests + 1, self._characters + size
        try:
            lines: list[Line] = []
            for some in in_batches(texts, len, _TURN_CHARACTERS):
                self._turns.append(turn := _Turn(extractor, form, some, asyncio.get_running_loop().create_future()))
                if len(self._lanes) < _LANES:
                    self._lanes.add(asyncio.create_task(self._serve_turns()))
                lines += await turn.answer
            return lines
        finally:
            self._requests, self._characters = self._requests - 1, self._characters - size

    async def _serve_turns(self) -> None:
        while self._turns:
            turns = self._next_turns()
            try:
                lines = iter(await asyncio.to_thread(_extract, turns))
                answers = [(turn.answer, [next(lines) for _ in turn.texts]) for turn in turns]
                for answer, found in answers:
                    if not answer.done():
                        answer.set_result(found)
            except Exception as error:
                for turn in turns:
                    if not turn.answer.done():
                        turn.answer.set_exception(error)
        self._lanes.discard(asyncio.current_task())

    def _next_turns(self) -> list[_Turn]:
        turns = [self._turns.popleft()]
        characters = sum(map(len, turns[0].texts))
        while self._turns and self._turns[0].form is turns[0].form:  # A form belongs to one extractor.
            if (characters := characters + sum(map(len, self._turns[0].texts))) > _TURN_CHARACTERS:
                break
            turns.append(self._turns.popleft())
        return turns


def _extract(turns: list[_Turn]) -> list[Line]:
    texts = [text for turn in turns for text in turn.texts]
    return [result.to_dict() for result in turns[0].extractor.extract_many(texts, form=turns[0].form)]
