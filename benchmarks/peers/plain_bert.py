"""Twelve-layer BERT on every record, as it is usually run. The weights are those inside `accurate`."""

import numpy as np

from benchmarks.peers.peer import Peer
from zhailu.models import find_model
from zhailu.tagging.crf import Scores
from zhailu.tagging.folder import NETWORK, ModelFolder
from zhailu.tagging.tagger import Network, Tagger
from zhailu.tagging.vocabulary import Ids


def in_onnx(model: str) -> Peer:
    """Dynamic int8 with ONNX Runtime's own defaults, one record a call, on one thread."""
    import onnxruntime

    folder, options = find_model(model), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder.read(NETWORK), options, providers=["CPUExecutionProvider"])
    return _peer(folder, lambda windows: [session.run(None, {"ids": ids[None]})[0][0] for ids in windows])


def in_torch(model: str) -> Peer:
    folder = find_model(model)
    return _peer(folder, fp32_network(folder))


def fp32_network(folder: ModelFolder) -> Network:
    """In batches of 16 records of like length."""
    import torch

    from zhailu.training.export import merged
    from zhailu.training.storage import load_model

    network = merged(load_model(folder).network)

    @torch.inference_mode()
    def run(windows: list[Ids]) -> list[Scores]:
        found: dict[int, Scores] = {}
        by_length = np.argsort([len(ids) for ids in windows]).tolist()
        for batch in (by_length[first : first + 16] for first in range(0, len(windows), 16)):
            ids = torch.nn.utils.rnn.pad_sequence([torch.from_numpy(windows[n]) for n in batch], batch_first=True)
            found.update(zip(batch, network(ids, ids != 0).numpy(), strict=True))
        return [found[n][: len(ids)] for n, ids in enumerate(windows)]

    return run


def _peer(folder: ModelFolder, network: Network) -> Peer:
    tagger = Tagger(folder.manifest, folder.vocabulary(), folder.transitions(), network)
    layers = [folder.manifest.layer_of["PER"]]
    return lambda texts: [[(e.label, e.start, e.end) for e in found.entities] for found in tagger.tag(texts, layers)]
