"""The optional parts of an installation."""

from importlib.util import find_spec

from zhailu.errors import UsageError

_MODULES = {
    "train": ("torch", "transformers", "peft", "onnx", "tomli_w", "matplotlib"),
    "cluster": ("ray", "pyarrow"),
}


def has_extra(name: str) -> bool:
    return all(map(find_spec, _MODULES[name]))


def require_extra(name: str, opening: str = "this needs") -> None:
    if not has_extra(name):
        advice = f'in zhailu\'s folder, run pip install ".[{name}]"'
        raise UsageError("extra-needed", f"{opening} the {name} extra: {advice}")
