"""Twelve-layer BERT on every record, as it is usually run. The weights are those inside `accurate`."""

from benchmarks.peers.peer import Peer
from zhailu.models import find_model
from zhailu.tagging.folder import NETWORK, ModelFolder
from zhailu.tagging.tagger import Network, Tagger


def in_onnx(model: str) -> Peer:
    """Dynamic int8 with ONNX Runtime's own defaults, one record a call, on one thread."""
    import onnxruntime

    folder, options = find_model(model), onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(folder.read(NETWORK), options, providers=["CPUExecutionProvider"])
    return _peer(folder, lambda windows: [session.run(None, {"ids": ids[None]})[0][0] for ids in windows])


def in_torch(model: str) -> Peer:
    from zhailu.training.running import torch_tagger

    folder = find_model(model)
    return _peer(folder, torch_tagger(folder, "cpu").network)


def _peer(folder: ModelFolder, network: Network) -> Peer:
    tagger = Tagger(folder.manifest, folder.vocabulary(), folder.transitions(), network)
    layers = [folder.manifest.layer_of["PER"]]
    return lambda texts: [[(e.label, e.start, e.end) for e in found.entities] for found in tagger.tag(texts, layers)]
