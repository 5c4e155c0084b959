"""The bundled models' tag layers."""

from zhailu.forms.definition import BUILT_IN, read_form
from zhailu.tagging.manifest import Layer

# The kind of mention that each field's value is.
FIELD_KINDS = {
    form: {name: str(field.mention) for name, field in read_form(path).fields.items()}
    for form, path in BUILT_IN.items()
}
_SUBJECTS = {"incident": "incident.caller", "transcript": "transcript.name"}


def _corpus_layer(name: str, labels: str, prefix: str = "") -> Layer:
    return Layer(name=name, labels=tuple(prefix + label for label in labels.split()), mentions=False)


KINDS = Layer(
    name="kinds", labels=tuple(dict.fromkeys(kind for kinds in FIELD_KINDS.values() for kind in kinds.values()))
)
ROLES = {
    form: Layer(name=form, labels=tuple(f"{form}.{field}" for field in kinds), mentions=False, subject=_SUBJECTS[form])
    for form, kinds in FIELD_KINDS.items()
}
# Resume's and CLUENER's labels take a prefix, because some of their names are in use already.
CORPUS_LAYERS = {
    "peoples_daily": (_corpus_layer("peoples_daily", "PER LOC ORG"),),
    "cail2021": (
        _corpus_layer("cail2021", "NASI NS NT NCSM NCSP NATS"),
        _corpus_layer("cail2021_nested", "NHCS NHVI NO NCGV"),
    ),
    "resume": (_corpus_layer("resume", "NAME CONT RACE EDU LOC ORG", "resume."),),
    "cluener": (_corpus_layer("cluener", "name address company government organization scene", "cluener."),),
}
LAYERS = (KINDS, *ROLES.values(), *(layer for layers in CORPUS_LAYERS.values() for layer in layers))
