"""A form as its TOML file defines it."""

import re
import tomllib
from collections.abc import Container, Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator
from pydantic import Field as Constraint

from zhailu.errors import UsageError, ZhailuError, first_problem
from zhailu.text import read_text
from zhailu.values import KINDS
from zhailu.values.reading import compact

BUILT_IN = {path.stem: path for path in sorted(Path(__file__).parent.glob("*.toml"))}


class Field(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    column: str
    label: str
    kind: str = "text"
    many: bool = True
    mention: str | None = None
    """The label of the mentions that the workbench offers for it, if that is not `label`."""
    distinct_from: tuple[str, ...] = ()
    """Fields that a value of this one cannot also stand in."""
    agrees_with: tuple[str, ...] = ()
    """For an ID: the holder's date and gender fields."""

    @field_validator("kind")
    @classmethod
    def _known_kind(cls, kind: str) -> str:
        if kind not in KINDS:
            raise ValueError(f"choose from {', '.join(KINDS)}")
        return kind


class Form(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str
    title: str
    fields: dict[str, Field] = Constraint(min_length=1)
    add: dict[str, tuple[str, ...]] = {}
    """By label: words that are always a mention of it."""
    exclude: tuple[str, ...] = ()
    """Words that are never a value."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        for name, field in self.fields.items():
            for other in (*field.distinct_from, *field.agrees_with):
                if other == name or other not in self.fields:
                    raise ValueError(f"field {name} refers to {other}, which is not another field of this form")
        if len({field.column for field in self.fields.values()}) < len(self.fields):
            raise ValueError("two fields have the same column title")
        return self

    def labels_outside(self, known: Container[str]) -> list[str]:
        return [label for label in (*(field.label for field in self.fields.values()), *self.add) if label not in known]

    @cached_property
    def excluded(self) -> frozenset[str]:
        return frozenset(map(compact, self.exclude))

    @cached_property
    def added(self) -> dict[str, re.Pattern[str]]:
        return {label: _any_of(words) for label, words in self.add.items() if any(words)}


def _any_of(words: Iterable[str]) -> re.Pattern[str]:
    return re.compile("|".join(map(re.escape, sorted(filter(None, words), key=len, reverse=True))))


def model_forms(labels: Container[str], files: Iterable[Path]) -> dict[str, Form]:
    """The built-in forms that a model with these labels can fill, and those in its own files."""
    built_in = [form for form in map(read_form, BUILT_IN.values()) if not form.labels_outside(labels)]
    return {form.name: form for form in (*built_in, *map(read_form, files))}


def read_form(path: Path) -> Form:
    try:
        stated = tomllib.loads(path.read_text(encoding="utf-8") if path in BUILT_IN.values() else read_text(path))
        if (base := stated.pop("extends", None)) is not None:
            if not isinstance(base, str) or base not in BUILT_IN:
                raise UsageError("bad-form", f"{path}: extends: choose from {', '.join(BUILT_IN)}")
            stated = _extended(read_form(BUILT_IN[base]).model_dump(exclude={"name"}), stated)
        if "exclude" in stated:
            stated["exclude"] = _words(stated["exclude"], path)
        if isinstance(stated.get("add"), dict):
            stated["add"] = {label: _words(words, path) for label, words in stated["add"].items()}
        return Form.model_validate({"name": path.stem, "title": path.stem, **stated})
    except ZhailuError as error:
        raise UsageError("bad-form", error.message) from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError("bad-form", f"{path}: not valid TOML: {error}") from None
    except ValidationError as error:
        raise UsageError("bad-form", f"{path}: {first_problem(error)}") from None
    except ValueError, RecursionError:
        raise UsageError("bad-form", f"{path}: nested too deeply, or holds an impossible number or file name") from None


def _extended(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | {
        key: _extended(base[key], value) if isinstance(value, dict) and isinstance(base.get(key), dict) else value
        for key, value in changes.items()
    }


def _words(listed: object, form: Path) -> object:
    """A word list is an array, or the name of a text file beside the form with one word a line."""
    if not isinstance(listed, str):
        return listed
    return [word for line in read_text(form.parent / listed).splitlines() if (word := line.strip())]
