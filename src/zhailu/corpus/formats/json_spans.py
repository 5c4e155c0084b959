"""Labelled JSON: zhailu's own lines, CLUENER, CAIL, doccano and Label Studio."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field, StringConstraints, ValidationError
from pydantic_core import to_json

from zhailu.corpus.examples import Example
from zhailu.corpus.findings import Finding, notice
from zhailu.corpus.formats.offsets import CODE_POINTS, UTF_16, Counting, Span, located
from zhailu.errors import first_problem

Items = Iterator[Example | Finding]


class _Span(BaseModel):
    start: int = Field(validation_alias=AliasChoices("start", "start_offset"))
    end: int = Field(validation_alias=AliasChoices("end", "end_offset"))
    label: str | Annotated[list[str], Field(min_length=1)] = Field(validation_alias=AliasChoices("label", "labels"))
    text: str | None = Field(None, validation_alias=AliasChoices("text", "entity"))


def _spans(stated: Iterable[_Span | tuple[int, int, str]]) -> list[Span]:
    spans = []
    for one in stated:
        if isinstance(one, tuple):
            spans.append(Span(*one))
        else:
            labels = [one.label] if isinstance(one.label, str) else one.label
            spans += [Span(one.start, one.end, label, one.text) for label in labels]
    return spans


def _bare_value(given: object) -> object:
    """As it stands in a result, or alone."""
    return given.get("value") if isinstance(given, dict) else given


_Values = dict[str, list[Annotated[str, BeforeValidator(_bare_value)]]]


class _Own(BaseModel):
    text: str
    entities: list[_Span]
    labelled_for: frozenset[str] | None = None
    # In a file from elsewhere, this name may mean something else.
    fields: _Values | Annotated[None, BeforeValidator(lambda _: None)] = Field(None, union_mode="left_to_right")

    def items(self, place: str) -> Items:
        values = None if self.fields is None else {name: tuple(found) for name, found in self.fields.items()}
        example = Example(self.text, (), self.labelled_for, values, place)
        if all(example.settles(span.label.strip()) for span in _spans(self.entities)):
            yield from located(example, _spans(self.entities))
        else:
            yield Finding(place, "an entity's label is not in its labelled_for")


class _FilledForm(_Own):
    entities: list[_Span] = []
    fields: _Values


class _Cluener(BaseModel):
    text: str
    label: dict[str, dict[str, list[tuple[int, int]]]]

    def items(self, place: str) -> Items:
        spans = [
            Span(start, last + 1, label, words)
            for label, found in self.label.items()
            for words, places in found.items()
            for start, last in places
        ]
        return located(Example(self.text, (), place=place), spans)


class _CailLabel(BaseModel):
    label: str
    span: list[Annotated[str, StringConstraints(pattern=r"^[0-9]{1,9};[0-9]{1,9}$")]]


class _Cail(BaseModel):
    context: str
    entities: list[_CailLabel]

    def items(self, place: str) -> Items:
        places = ((entity.label, *span.split(";")) for entity in self.entities for span in entity.span)
        spans = [Span(int(start), int(end), label) for label, start, end in places]
        return located(Example(self.context, (), place=place), spans)


class _Doccano(BaseModel):
    text: str = Field(validation_alias=AliasChoices("text", "data"))
    spans: list[tuple[int, int, str]] | list[_Span] = Field(
        [], validation_alias=AliasChoices("entities", "label", "labels")
    )

    def items(self, place: str) -> Items:
        spans = _spans(self.spans)
        return _if_finished(Example(self.text, (), place=place), spans, UTF_16)


class _LabelStudioShort(BaseModel):
    text: str
    label: list[_Span]

    def items(self, place: str) -> Items:
        return _if_finished(Example(self.text, (), place=place), _spans(self.label), CODE_POINTS)


class _Region(BaseModel):
    type: str = "labels"
    value: dict[str, Any] = {}


class _Annotation(BaseModel):
    result: list[_Region]
    was_cancelled: bool = False


class _LabelStudio(BaseModel):
    data: dict[str, Any]
    annotations: list[_Annotation] = []

    def items(self, place: str) -> Items:
        texts = [value for value in self.data.values() if isinstance(value, str)]
        text = self.data.get("text", texts[0] if len(texts) == 1 else None)
        answers = [
            _spans(_Span.model_validate(region.value) for region in annotation.result if region.type == "labels")
            for annotation in self.annotations
            if not annotation.was_cancelled
        ]
        if not isinstance(text, str):
            yield Finding(place, 'its data has no "text"')
        elif not answers:
            yield notice(place, "left out: this task was not labelled")
        elif any(set(answer) != set(answers[0]) for answer in answers):
            yield Finding(place, "its annotations disagree; keep one")
        else:
            yield from located(Example(text, (), place=place), answers[0])


def _if_finished(example: Example, spans: list[Span], counting: Counting) -> Items:
    """These exports do not say whether anyone looked at a record."""
    if spans:
        yield from located(example, spans, counting)
    else:
        yield notice(example.place, "left out: it has no span, and may be unfinished")


def as_json_line(example: Example) -> bytes:
    """In zhailu's own format."""
    entities = [{"start": e.start, "end": e.end, "label": e.label, "text": e.text} for e in example.entities]
    line: dict[str, Any] = {"text": example.text, "entities": entities}
    line |= {} if example.labels is None else {"labelled_for": sorted(example.labels)}
    line |= {} if example.values is None else {"fields": example.values}
    return to_json(line) + b"\n"


def read_json_spans(name: str, lines: Sequence[str]) -> Items:
    for place, record in _records(name, lines):
        if isinstance(record, Finding):
            yield record
        elif not isinstance(record, dict):
            yield Finding(place, "expected a JSON object")
        else:
            try:
                yield from _format_of(record).model_validate(record).items(place)
            except ValidationError as error:
                yield Finding(place, first_problem(error, depth=1))


def _records(name: str, lines: Sequence[str]) -> Iterator[tuple[str, Any]]:
    whole = "\n".join(lines).strip()
    if whole.startswith("[") or whole.partition("\n")[0].strip() == "{":
        document = _parsed("\n".join(lines), name, 1)
        items = document if isinstance(document, list) else [document]
        return ((f"{name}, item {number}", item) for number, item in enumerate(items, 1))
    numbered = ((number, line) for number, line in enumerate(lines, 1) if line.strip())
    return ((f"{name}, line {number}", _parsed(line, name, number)) for number, line in numbered)


def _parsed(text: str, name: str, first_line: int) -> Any:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError) as error:
        return Finding(f"{name}, line {first_line + getattr(error, 'lineno', 1) - 1}", "not valid JSON")


def _format_of(record: dict[str, Any]) -> type[_Own | _Cluener | _Cail | _Doccano | _LabelStudio | _LabelStudioShort]:
    match record:
        case {"data": dict()} if "entities" not in record:
            return _LabelStudio
        case {"context": _} if "text" not in record:
            return _Cail
        case {"entities": [{"start_offset": _}, *_]} | {"entities": [], "relations": _}:
            return _Doccano
        case {"entities": _}:
            return _Own
        case {"fields": _}:
            return _FilledForm
        case {"label": dict()}:
            return _Cluener
        case {"label": [{"labels": _}, *_]}:
            return _LabelStudioShort
        case {"label": _} | {"labels": _} | {"text": _}:
            return _Doccano
    return _Own
