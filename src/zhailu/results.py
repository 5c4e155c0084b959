"""What goes into an extraction and what comes out."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from zhailu.errors import ZhailuError

MAX_RECORD_CHARACTERS = 500_000

Cell = str | int | float
Line = dict[str, Any]
"""A result, as `Result.to_dict` gives it."""


@dataclass(frozen=True, slots=True)
class Entity:
    """A mention: `text` is the record's `text[start:end]`, counted in code points."""

    label: str
    text: str
    start: int
    end: int
    score: float = 1.0

    def overlaps(self, other: Entity) -> bool:
        return self.start < other.end and other.start < self.end

    def to_dict(self) -> dict[str, Any]:
        return {"label": self.label, "text": self.text, "start": self.start, "end": self.end, "score": self.score}


@dataclass(frozen=True, slots=True)
class Value:
    """A field's value in normal form, and the words it came from."""

    value: str
    text: str
    start: int
    end: int
    score: float
    parts: dict[str, str] = field(default_factory=dict)

    def to_dict(self) -> dict[str, Any]:
        found = {"value": self.value, "text": self.text, "start": self.start, "end": self.end, "score": self.score}
        return {**found, "parts": self.parts} if self.parts else found


@dataclass(frozen=True, slots=True)
class Note:
    """Something a clerk should look at. `code` is stable; the message is in Chinese."""

    code: str
    field: str | None
    message: str

    def to_dict(self) -> dict[str, Any]:
        return {"code": self.code, "field": self.field, "message": self.message}


@dataclass(frozen=True, slots=True)
class Record:
    """One text to fill a form from. A record that could not be read has `error` instead."""

    text: str
    id: str | int | None = None
    source: str | None = None
    reported_at: datetime | None = None
    columns: dict[str, Cell] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    fill_until: int | None = None
    """Text from this offset on is about someone else, and gives mentions but no values."""
    error: ZhailuError | None = None


@dataclass(frozen=True, slots=True)
class Result:
    """A filled form. A field that the record does not state is absent from `fields`."""

    id: str | int | None
    source: str | None
    text: str
    form: str
    fields: dict[str, list[Value]]
    entities: list[Entity]
    notes: list[Note]
    doubt: float
    needs_review: bool
    columns: dict[str, Cell] = field(default_factory=dict)
    error: ZhailuError | None = None

    @classmethod
    def failed(cls, record: Record, form: str, error: ZhailuError) -> Result:
        return cls(
            record.id, record.source, record.text, form, {}, [], [*record.notes], 1.0, True, record.columns, error
        )

    def to_dict(self) -> Line:
        """The result as a line of a `.jsonl` output has it."""
        line: dict[str, Any] = {
            "id": self.id,
            "source": self.source,
            "text": self.text,
            "form": self.form,
            "fields": {name: [value.to_dict() for value in values] for name, values in self.fields.items()},
            "entities": [entity.to_dict() for entity in self.entities],
            "notes": [note.to_dict() for note in self.notes],
            "doubt": self.doubt,
            "needs_review": self.needs_review,
        }
        if self.columns:
            line["columns"] = self.columns
        if self.error:
            line["error"] = {"code": self.error.code, "message": self.error.message}
        return line
