"""What a training starts from: a bundled model, a trained folder, a plain BERT or Word2vec."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from zhailu.corpus.examples import Example, assign_layers, labels_of
from zhailu.errors import UsageError
from zhailu.forms.definition import model_forms
from zhailu.models import BUNDLED, built_accurate, find_model
from zhailu.tagging.folder import MANIFEST, ModelFolder
from zhailu.tagging.manifest import Architecture
from zhailu.tagging.tagger import Tagger
from zhailu.training.architectures import DEFAULT_ARCHITECTURE, find_architecture
from zhailu.training.model import Model
from zhailu.training.pretrained import load_pretrained
from zhailu.training.schedule import SMALL_SET
from zhailu.training.storage import load_delta, load_model
from zhailu.training.warm_start import continued
from zhailu.training.word_vectors import model_on_vectors, read_vectors, train_vectors


@dataclass(frozen=True, kw_only=True)
class Origin:
    """The user's choices. `name` is `fast`, `accurate`, a model folder, or a BERT's folder or hub name."""

    name: str | None = None
    arch: str | None = None
    vectors: Path | None = None
    keep_layers: bool = False
    """Keep a trained model's layers even if the examples label no field of its own forms."""


@dataclass(frozen=True)
class Start:
    description: str
    model: Model
    companion: Model | None = None
    kept: ModelFolder | None = None
    """The model whose layers and forms stay, because the examples label a field of one of its forms."""
    unchanged: Tagger | None = field(default=None, repr=False)
    """The trained model as it was, until training begins to change its encoder."""

    def tagger(self) -> Tagger:
        return _joint_tagger(self.model, self.companion)


def prepare_start(origin: Origin, examples: Sequence[Example], seed: int) -> Start:
    architecture = find_architecture(origin.arch) if origin.arch else None
    encoder = architecture.encoder if architecture else None
    if architecture and encoder == "word2vec" and origin.name is None:
        return _on_vectors(origin.vectors, architecture, examples, seed)
    if origin.vectors:
        raise UsageError("vectors-unused", "--vectors needs a word2vec --arch, and no --from")
    name = origin.name or ("fast" if encoder == "compact" else "accurate")
    description = Path(name).resolve().name if Path(name).exists() else name
    if name in ("fast", "accurate") or (Path(name) / MANIFEST).exists():
        return _from_trained(name, description, architecture, examples, origin.keep_layers)
    if encoder == "word2vec":
        raise UsageError("wrong-start", f"{name}: a word2vec model starts from --vectors, or from its own text")
    pretrained = load_pretrained(name)
    architecture = architecture or find_architecture(DEFAULT_ARCHITECTURE)
    # A few hundred records have nothing to teach the lowest layers, and leaving those out saves time.
    if encoder != "compact" and sum(len(example.text) for example in examples) < SMALL_SET:
        architecture = architecture.model_copy(update={"frozen_layers": pretrained.bert.config.num_hidden_layers // 3})
    return Start(description, Model.from_pretrained(pretrained, architecture, assign_layers(examples)))


def _on_vectors(path: Path | None, architecture: Architecture, examples: Sequence[Example], seed: int) -> Start:
    vectors = read_vectors(path) if path else train_vectors([e.text for e in examples], architecture.width, seed)
    return Start(
        path.name if path else "its own text", model_on_vectors(vectors, architecture, assign_layers(examples))
    )


def _from_trained(
    name: str, description: str, head: Architecture | None, examples: Sequence[Example], keep_layers: bool
) -> Start:
    is_delta = name == "accurate" and not built_accurate().exists()
    folder = ModelFolder(BUNDLED / name) if is_delta else find_model(name)
    if head and head.encoder != folder.manifest.architecture.encoder:
        cause = f"its encoder is {folder.manifest.architecture.encoder}, and --arch asks for {head.encoder}"
        raise UsageError("wrong-start", f"{name}: {cause}")
    old = _bundled_delta(folder) if is_delta else load_model(folder)
    inside = find_model("fast") if is_delta else folder.companion()
    companion = load_model(inside) if inside else None
    unchanged = _joint_tagger(old, companion)

    forms = model_forms(folder.manifest.layer_of, folder.form_files()).values()
    in_forms = {form_field.label for form in forms for form_field in form.fields.values()}
    own = old.manifest.architecture
    same_head = head is None or (head.context, head.attention) == (own.context, own.attention)
    if not same_head or (in_forms.isdisjoint(labels_of(examples)) and not keep_layers):
        return Start(description, continued(old, assign_layers(examples), head), unchanged=unchanged)
    layers = assign_layers(examples, old.manifest.layers)
    return Start(description, continued(old, layers), companion and continued(companion, layers), folder, unchanged)


def _bundled_delta(folder: ModelFolder) -> Model:
    """Nobody asked for a download, so BERT must be on this machine."""
    try:
        return load_delta(folder, download=False)
    except UsageError:
        advice = "run `zhailu models build accurate`, which downloads it, or train `--from fast`"
        raise UsageError("model-not-built", f"accurate needs BERT, which is not on this machine: {advice}") from None


def _joint_tagger(model: Model, companion: Model | None) -> Tagger:
    return model.tagger().with_companion(companion.tagger()) if companion else model.tagger()
