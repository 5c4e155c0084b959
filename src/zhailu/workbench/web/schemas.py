"""The API's requests and answers, as its OpenAPI page shows them."""

from pydantic import BaseModel, ConfigDict, Field

from zhailu.forms.definition import Form
from zhailu.results import MAX_RECORD_CHARACTERS, Entity, Note

MAX_TEXTS = 10_000
MAX_CHARACTERS = 1_000_000


class ExtractRequest(BaseModel):
    model_config = ConfigDict(
        extra="forbid",
        json_schema_extra={"examples": [{"form": "incident", "texts": ["报警人张伟称其手机在河湾市场被盗。"]}]},
    )

    form: str | None = Field(None, description="A name from /v1/forms. A model with only one form needs none.")
    texts: list[str] = Field(
        description=f"At most {MAX_TEXTS:,}; {MAX_RECORD_CHARACTERS:,} characters each and {MAX_CHARACTERS:,} in all."
    )


class FieldValue(BaseModel):
    value: str
    text: str
    start: int = Field(description="In code points, not UTF-16 units.")
    end: int
    score: float
    parts: dict[str, str] = {}


class FilledForm(BaseModel):
    id: None
    source: None
    text: str
    form: str
    fields: dict[str, list[FieldValue]]
    entities: list[Entity]
    notes: list[Note]
    doubt: float = Field(description="The estimated chance that the form has a wrong or missing value.")
    needs_review: bool


class ExtractAnswer(BaseModel):
    results: list[FilledForm]


class FormField(BaseModel):
    name: str
    column: str
    kind: str
    many: bool
    mention: str = Field(description="The label of the entities that might fill it.")


class FormOutline(BaseModel):
    name: str
    title: str
    fields: list[FormField]

    @classmethod
    def of(cls, form: Form) -> FormOutline:
        fields = [
            FormField(name=name, column=f.column, kind=f.kind, many=f.many, mention=f.mention or f.label)
            for name, f in form.fields.items()
        ]
        return cls(name=form.name, title=form.title, fields=fields)


class FormsAnswer(BaseModel):
    forms: list[FormOutline]


class Problem(BaseModel):
    code: str
    message: str
    field: str | None = None


class ErrorAnswer(BaseModel):
    error: Problem
