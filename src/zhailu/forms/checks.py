"""Checks across fields. They add notes and change no value."""

from collections.abc import Iterator

from zhailu.forms.definition import Form
from zhailu.results import Note
from zhailu.values.identity import encoded_holder

CROSS_CHECKS = _BIRTH, _GENDER = "id-birth-mismatch", "id-gender-mismatch"


def cross_check(form: Form, fields: dict[str, list[str]]) -> Iterator[Note]:
    for name, field in form.fields.items():
        for number in fields.get(name, []) if field.agrees_with else []:
            if not (holder := encoded_holder(number)):
                continue
            for other in field.agrees_with:
                code, encoded = {
                    "date": (_BIRTH, holder.birth),
                    "gender": (_GENDER, holder.gender),
                }.get(form.fields[other].kind, ("", ""))
                # Either date may be the less exact one.
                if any(not (encoded.startswith(v) or v.startswith(encoded)) for v in fields.get(other, [])):
                    yield Note(code, name, f"{number}：与所述{form.fields[other].column}不一致")
