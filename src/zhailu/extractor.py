"""Records in, filled forms out."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from zhailu.batching import in_batches, worked_ahead
from zhailu.errors import UsageError, ZhailuError
from zhailu.forms.checks import cross_check
from zhailu.forms.definition import Form, model_forms, read_form
from zhailu.forms.doubt import REVIEW_FROM, estimate_doubt
from zhailu.forms.filling import fill_form
from zhailu.forms.mentions import gather_mentions
from zhailu.models import find_model
from zhailu.results import MAX_RECORD_CHARACTERS, Record, Result
from zhailu.tagging.tagger import Tagged, Tagger

FormChoice = str | os.PathLike[str] | Form | None

_LONG_RECORD = 30_000


def load(model: str | os.PathLike[str] = "fast", *, workers: int | None = None) -> Extractor:
    """Loads `fast`, `accurate` or a model folder. Nothing is downloaded. By default there is a worker for each core."""
    folder = find_model(model)
    return Extractor(Tagger.from_folder(folder, workers), folder.form_files())


class Extractor:
    """A loaded model. Threads may share one."""

    def __init__(self, tagger: Tagger, form_files: Iterable[Path] = ()) -> None:
        self.tagger = tagger
        self.forms = model_forms(tagger.manifest.layer_of, form_files)
        self._mention_labels = {label for label, layer in tagger.manifest.layer_of.items() if layer.mentions}

    def extract(self, text: str | Record, *, form: FormChoice = None) -> Result:
        """Raises ZhailuError for a record that `extract_many` would report as failed."""
        result = next(self.extract_many([text], form=form))
        if result.error:
            raise result.error
        return result

    def extract_many(self, texts: Iterable[str | Record], *, form: FormChoice = None) -> Iterator[Result]:
        """Lazy and in order. A record that fails has `error` set and does not stop the rest."""
        if isinstance(texts, str):
            raise TypeError("extract_many takes several texts; use extract for one")
        return self._results(map(checked_record, texts), self.find_form(form))

    def find_form(self, form: FormChoice) -> Form:
        """A name, a TOML file, or None for a model that has only one form."""
        choices = " or ".join([*self.forms, "a .toml file"])
        if form is None:
            if len(self.forms) != 1:
                raise UsageError("form-needed", f"say which form to fill: {choices}")
            form = next(iter(self.forms))
        if isinstance(form, str) and form in self.forms:
            form = self.forms[form]
        elif not isinstance(form, Form):
            if Path(form).suffix.lower() != ".toml":
                raise UsageError("unknown-form", f"{form}: this model has no such form; give {choices}")
            form = read_form(Path(form))
        if unknown := form.labels_outside(self.tagger.manifest.layer_of):
            known = " ".join(self.tagger.manifest.layer_of)
            raise UsageError("bad-form", f"form {form.name}: the model has no label {unknown[0]}; it has {known}")
        return form

    def _results(self, records: Iterable[Record], form: Form) -> Iterator[Result]:
        manifest = self.tagger.manifest
        form_layers = sorted({manifest.layer_of[field.label].name for field in form.fields.values()})
        layers = manifest.layers_for(field.label for field in form.fields.values())
        batches = in_batches(records, lambda record: len(record.text))

        def tag(batch: list[Record]) -> list[Tagged]:
            tagged = self.tagger.tag([record.text[: record.fill_until] for record in batch], layers)
            for record, found in zip(batch, tagged, strict=True):
                if (at := record.fill_until) is not None:  # Read apart, or it would sway whose form this is.
                    (rest,) = self.tagger.tag([record.text[at:]], layers)
                    found.entities += [replace(e, start=e.start + at, end=e.end + at) for e in rest.entities]
            return tagged

        for batch, tagged in worked_ahead(tag, batches, lambda batch: len(batch[-1].text) > _LONG_RECORD):
            for record, spans in zip(batch, tagged, strict=True):
                yield self._result(record, spans, form, form_layers)

    def _result(self, record: Record, tagged: Tagged, form: Form, form_layers: list[str]) -> Result:
        if record.error:
            return Result.failed(record, form.name, record.error)
        spans = gather_mentions(record.text, tagged.entities, form, self._mention_labels)
        own = spans if record.fill_until is None else [span for span in spans if span.end <= record.fill_until]
        fields, notes = fill_form(form, own, record.reported_at)
        values = {name: [value.value for value in found] for name, found in fields.items()}
        notes = [*record.notes, *notes, *cross_check(form, values)]
        if record.text.strip():
            log_probability = sum(tagged.log_probability[name] for name in form_layers)
            doubt = estimate_doubt(log_probability, self.tagger.manifest.calibration)
        else:
            doubt = 0.0
        return Result(
            id=record.id,
            source=record.source,
            text=record.text,
            form=form.name,
            fields=fields,
            entities=[span for span in spans if span.label in self._mention_labels],
            notes=notes,
            doubt=doubt,
            needs_review=doubt >= REVIEW_FROM or bool(notes),
            columns=record.columns,
        )


def checked_record(given: str | Record) -> Record:
    record = given if isinstance(given, Record) else Record(given)
    if not isinstance(record.text, str):
        raise TypeError(f"a record's text must be a str, not {type(record.text).__name__}")
    if len(record.text) > MAX_RECORD_CHARACTERS and not record.error:
        cause = f"past the limit of {MAX_RECORD_CHARACTERS:,} characters a record; split it"
        error = ZhailuError("record-too-long", f"{record.source}: {cause}" if record.source else cause)
        return replace(record, text="", error=error)
    return record
