"""Running a model folder in torch, which is how it runs on a GPU: its ONNX graph is quantised for CPUs."""

import os
import threading
from functools import partial

import torch

from zhailu.errors import UsageError
from zhailu.extractor import Extractor
from zhailu.models import find_model
from zhailu.tagging.folder import ModelFolder
from zhailu.tagging.tagger import Tagger
from zhailu.tagging.vocabulary import PADDING, Ids
from zhailu.training.export import merged
from zhailu.training.model import scores_in_batches
from zhailu.training.storage import load_model

_BATCH_TOKENS = {"cpu": 1200, "cuda": 16_000}


def load_on_gpu(model: str | os.PathLike[str]) -> Extractor:
    if not torch.cuda.is_available():
        raise UsageError("no-gpu", "cuda: no GPU can be used here; it needs an NVIDIA GPU and torch's CUDA build")
    torch.backends.cudnn.allow_tf32 = False  # Its rounding would make a score depend visibly on the batch.
    folder = find_model(model)
    tagger = torch_tagger(folder, "cuda")
    if inside := folder.companion():
        tagger = tagger.with_companion(torch_tagger(inside, "cuda"))
    return Extractor(tagger, folder.form_files())


def torch_tagger(folder: ModelFolder, device: str) -> Tagger:
    """In fp32, on batches of windows of like length, and without a companion."""
    network, turn = merged(load_model(folder).network).to(device), threading.Lock()

    @torch.inference_mode()
    def emissions(windows: list[Ids]) -> torch.Tensor:
        rows = list(map(torch.from_numpy, windows))
        ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=PADDING).to(device)
        with turn:
            return network(ids, ids != PADDING).cpu()

    run = partial(scores_in_batches, emissions=emissions, batch_tokens=_BATCH_TOKENS[device])
    return Tagger(folder.manifest, folder.vocabulary(), folder.transitions(), run)
