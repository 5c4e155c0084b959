"""Writing a model folder, and reading one back to train on."""

import hashlib
import json
import shutil
from collections.abc import Mapping
from pathlib import Path

import safetensors.torch

from zhailu.errors import ZhailuError
from zhailu.files.atomic import require_free, whole_or_nothing
from zhailu.tagging.folder import (
    CARD,
    COMPANION,
    FORMS,
    MANIFEST,
    NETWORK,
    TRANSITIONS,
    VOCABULARY,
    WEIGHTS,
    ModelFolder,
)
from zhailu.tagging.manifest import FORMAT_VERSION
from zhailu.training.encoders import BertEncoder, CompactEncoder, Word2vecEncoder
from zhailu.training.export import export_onnx
from zhailu.training.model import Model
from zhailu.training.network import Network
from zhailu.training.pretrained import blank_bert, load_pretrained


def save_model(
    model: Model,
    path: Path,
    *,
    card: str,
    forms: Mapping[str, bytes] | None = None,
    delta_only: bool = False,
    companion: ModelFolder | None = None,
) -> None:
    """A delta holds only what training changed. It cannot run until `load_delta` joins it to its base."""
    require_free(path)
    weights = model.trainable() if delta_only else dict(model.network.named_parameters())
    files = {
        VOCABULARY: _json({"rows": model.vocabulary.rows, "ignored": model.vocabulary.ignored}),
        TRANSITIONS: _json(
            {name: table.astype(float).round(4).tolist() for name, table in model.transitions().items()}
        ),
        WEIGHTS: safetensors.torch.save({name: tensor.detach().half() for name, tensor in weights.items()}),
    }
    if not delta_only:
        files[NETWORK] = export_onnx(model.network)
    hashes = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    inside = companion and companion.manifest.sha256[NETWORK]
    manifest = model.manifest.changed(format_version=FORMAT_VERSION, sha256=hashes, companion=inside)
    files[MANIFEST] = manifest.model_dump_json(indent=1).encode() + b"\n"
    files[CARD] = card.encode()
    files.update({f"{FORMS}/{name}": content for name, content in (forms or {}).items()})
    with whole_or_nothing(path) as draft:
        for name, content in files.items():
            (draft / name).parent.mkdir(parents=True, exist_ok=True)
            (draft / name).write_bytes(content)
        if companion:
            shutil.copytree(companion.path, draft / COMPANION)


def load_model(folder: ModelFolder) -> Model:
    manifest, vocabulary = folder.manifest, folder.vocabulary()
    plain = CompactEncoder if manifest.architecture.encoder == "compact" else Word2vecEncoder
    encoder = (
        BertEncoder(blank_bert(manifest.base), manifest.architecture)
        if manifest.base
        else plain(len(vocabulary.rows), manifest.architecture)
    )
    model = Model(manifest, vocabulary, Network(encoder, manifest))
    model.network.load_state_dict(safetensors.torch.load(folder.read(WEIGHTS)))
    return model


def load_delta(folder: ModelFolder, base: str | None = None, *, download: bool = True) -> Model:
    """`base` is another name or folder for the encoder that the delta was trained on."""
    manifest = folder.manifest
    if manifest.base is None:
        raise folder.damaged(MANIFEST, "it names no base encoder")
    pretrained = load_pretrained(base or manifest.base.name, folder.vocabulary(), download=download)
    if pretrained.base.sha256 != manifest.base.sha256:
        raise ZhailuError("wrong-encoder", f"{pretrained.base.name}: these are not the weights of {manifest.base.name}")
    network = Network(BertEncoder(pretrained.bert, manifest.architecture), manifest)
    model = Model(manifest, pretrained.vocabulary, network)
    delta = safetensors.torch.load(folder.read(WEIGHTS))
    if delta.keys() != model.trainable().keys():
        raise folder.damaged(WEIGHTS, "it does not fit the encoder")
    network.load_state_dict(delta, strict=False)
    return model


def build_from_delta(
    delta: ModelFolder, path: Path, base: str | None = None, companion: ModelFolder | None = None
) -> None:
    require_free(path)
    save_model(load_delta(delta, base), path, card=(delta.path / CARD).read_text(encoding="utf-8"), companion=companion)


def _json(value: object) -> bytes:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":")).encode()
