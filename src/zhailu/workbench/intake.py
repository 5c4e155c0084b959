"""Reading uploads and extracting batches again, in the background. The work survives a restart."""

import threading
from contextlib import suppress
from itertools import islice

from zhailu.batching import in_batches
from zhailu.errors import UsageError, ZhailuError
from zhailu.files.columns import ColumnNeeded, Columns
from zhailu.files.inputs import Source, read_sources
from zhailu.forms.definition import Form
from zhailu.results import Record, Result
from zhailu.workbench.errors import Refusal, log_failure
from zhailu.workbench.models import Models
from zhailu.workbench.store import batches, records
from zhailu.workbench.store.database import Database

_STEP_CHARACTERS = 8000
"""Small, so that other work is not kept waiting."""
_RETRY_SECONDS = 5


class Intake:
    def __init__(self, database: Database, models: Models) -> None:
        self._database, self._models = database, models
        self._wanted = threading.Event()
        self._stopping = False
        self._thread = threading.Thread(target=self._work, name="zhailu-intake", daemon=True)
        self._thread.start()

    def wake(self) -> None:
        self._wanted.set()

    def stop(self) -> None:
        self._stopping = True
        self.wake()
        self._thread.join()

    def _work(self) -> None:
        while not self._stopping:
            self._wanted.clear()
            try:
                with suppress(Refusal):  # The batch was deleted meanwhile.
                    if not (self._read_an_upload() or self._refill_some()):
                        self._wanted.wait()
            except Exception as error:  # A full disk, say. The work waits.
                log_failure(error)
                self._wanted.wait(_RETRY_SECONDS)

    def _read_an_upload(self) -> bool:
        with self._database.reading() as db:
            if not (upload := batches.next_upload(db)):
                return False
            form = batches.form_of(db, upload.batch)
        count = upload.records_read
        unread = islice(read_sources([upload.source], upload.columns), count, None)
        for step in in_batches(unread, lambda record: len(record.text), _STEP_CHARACTERS):
            if self._stopping:
                return True
            name, results = self._extract(step, form)
            with self._database.writing() as db:
                batches.note_records_read(db, upload, count := count + len(step))
                for record, result in zip(step, results, strict=True):
                    records.add_record(db, upload.batch, record, result, name)
        with self._database.writing() as db:
            batches.finish_upload(db, upload)
        return True

    def _refill_some(self) -> bool:
        with self._database.reading() as db:
            if not (refill := batches.next_refill(db)):
                return False
            batch, after = refill
            form, still_open = batches.form_of(db, batch), records.in_order(db, batch, "open", after)
            step = next(in_batches(still_open, lambda stored: len(stored.record.text), _STEP_CHARACTERS), [])
        name, results = self._extract([stored.record for stored in step], form)
        with self._database.writing() as db:
            if batches.next_refill(db) == refill:  # Or it was begun again.
                batches.set_refill(db, batch, step[-1].id if step else None)
            for stored, result in zip(step, results, strict=True):
                if not result.error:
                    records.refill_record(db, stored, result, name)
        return True

    def _extract(self, step: list[Record], form: Form) -> tuple[str, list[Result]]:
        name, extractor = self._models.in_use
        try:
            return name, list(extractor.extract_many(step, form=form))
        except UsageError as error:  # Another model came into use, which lacks this form's labels.
            return name, [Result.failed(record, form.name, error) for record in step]
        except Exception as error:  # One odd record must not hold up every later upload.
            if len(step) > 1:
                return name, [self._extract([record], form)[1][0] for record in step]
            log_failure(error)
            return name, [Result.failed(step[0], form.name, ZhailuError("extraction-failed", type(error).__name__))]


def columns_of(source: Source) -> tuple[list[str], str | None]:
    """A table's column titles, and the one that seems to hold the text."""
    for record in islice(read_sources([source], Columns()), 20):
        if isinstance(record.error, ColumnNeeded):
            return list(record.error.titles), None
        if record.text and record.columns:
            return list(record.columns), next((t for t, cell in record.columns.items() if cell == record.text), None)
    return [], None
