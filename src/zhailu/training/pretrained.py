"""A BERT-like encoder from the hub or a folder, cut down to one token a character."""

import hashlib
from dataclasses import dataclass
from typing import Any

import torch
import transformers
from torch import nn

from zhailu.errors import UsageError
from zhailu.tagging.manifest import BaseWeights
from zhailu.tagging.vocabulary import CLOSING, OPENING, PADDING, SPACE, SPECIAL_ROWS, UNDERLINE, Vocabulary
from zhailu.training.folding import build_vocabulary

BERT = "google-bert/bert-base-chinese"

# Full random masks are slow on a CPU; the encoder puts cheaper ones in their place.
_NO_DROPOUT = {"hidden_dropout_prob": 0.0, "attention_probs_dropout_prob": 0.0}
# torch's fused attention is several times slower than plain products on a CPU in bf16.
_ATTENTION = "eager"


@dataclass(frozen=True)
class Pretrained:
    bert: Any
    vocabulary: Vocabulary
    base: BaseWeights


def load_pretrained(name: str, vocabulary: Vocabulary | None = None, *, download: bool = True) -> Pretrained:
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, local_files_only=not download)
        config = transformers.AutoConfig.from_pretrained(name, local_files_only=not download)
        config.update(_NO_DROPOUT)
        bert = transformers.AutoModel.from_pretrained(
            name, config=config, dtype=torch.float32, attn_implementation=_ATTENTION, local_files_only=not download
        )
    except (OSError, ValueError) as error:
        cause = str(error).splitlines()[0]
        raise UsageError("encoder-not-found", f"{name}: cannot load this encoder ({cause})") from None
    token_ids = tokenizer.get_vocab()
    vocabulary = vocabulary or build_vocabulary(token_ids)
    rows = [tokenizer.unk_token_id] * SPECIAL_ROWS
    rows[PADDING], rows[OPENING], rows[CLOSING] = tokenizer.pad_token_id, tokenizer.cls_token_id, tokenizer.sep_token_id
    # Blanks start out as commas and learn their own meaning.
    rows[SPACE : UNDERLINE + 1] = [token_ids.get("，", tokenizer.unk_token_id)] * (UNDERLINE + 1 - SPACE)
    rows += [token_ids.get(row[0], tokenizer.unk_token_id) for row in vocabulary.rows[SPECIAL_ROWS:]]
    bert.set_input_embeddings(nn.Embedding.from_pretrained(bert.get_input_embeddings().weight[rows]))
    bert.config.vocab_size = len(rows)
    settings = {key: value for key, value in bert.config.to_diff_dict().items() if not key.startswith("_")}
    return Pretrained(_without_pooler(bert), vocabulary, BaseWeights(name=name, sha256=_hash(bert), config=settings))


def blank_bert(base: BaseWeights) -> Any:
    """The encoder's shape alone, for weights that a model folder supplies."""
    config = transformers.AutoConfig.for_model(**base.config)
    return _without_pooler(transformers.AutoModel.from_config(config, attn_implementation=_ATTENTION))


def _without_pooler(bert: Any) -> Any:
    if hasattr(bert, "pooler"):
        bert.pooler = None
    return bert


def _hash(bert: nn.Module) -> str:
    """Of the weights themselves, so that any copy of one encoder matches, whatever its file format."""
    digest = hashlib.sha256()
    for _, weights in sorted(bert.named_parameters()):
        digest.update(weights.detach().numpy().tobytes())
    return digest.hexdigest()
