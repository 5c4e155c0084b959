"""The torch network as an ONNX graph that takes one unpadded window."""

import copy
import logging
import tempfile
import warnings
from pathlib import Path

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from peft.tuners.lora import LoraLayer
from torch import Tensor, nn

from zhailu.tagging.vocabulary import UNKNOWN
from zhailu.training.network import Bidirectional, Network


class _BothWays(nn.Module):
    """Without padding, one operator can read in both directions, which spares the copies that reverse a window."""

    def __init__(self, part: Bidirectional) -> None:
        super().__init__()
        self.both = type(part.ahead)(part.ahead.input_size, part.ahead.hidden_size, bidirectional=True)
        back = {f"{name}_reverse": weights for name, weights in part.back.state_dict().items()}
        self.both.load_state_dict(part.ahead.state_dict() | back)
        zeros = torch.zeros(2, 1, part.ahead.hidden_size)
        self.state = (zeros, zeros) if isinstance(self.both, nn.LSTM) else zeros

    def forward(self, vectors: Tensor, mask: None) -> Tensor:
        steps = vectors.reshape(-1, 1, self.both.input_size)
        return self.both(steps, self.state)[0].reshape(1, -1, 2 * self.both.hidden_size)


def merged(network: Network) -> Network:
    """A copy for running, with the low-rank delta added into BERT's own weights."""
    network = copy.deepcopy(network).eval()
    for module in network.modules():
        if isinstance(module, LoraLayer):
            module.merge()
    return network


def export_onnx(network: Network, *, int8: bool = True) -> bytes:
    network = merged(network)
    for parts in (network.context, network.more_context):
        for n, part in enumerate(parts):
            parts[n] = _BothWays(part) if isinstance(part, Bidirectional) else part
    with tempfile.TemporaryDirectory() as scratch, warnings.catch_warnings():
        # The tracer warns about every shape that it reads; tests compare its graph with torch at other lengths.
        warnings.simplefilter("ignore")
        path = Path(scratch) / "network.onnx"
        torch.onnx.export(
            network,
            (torch.full((1, 11), UNKNOWN),),
            path,
            input_names=["ids"],
            output_names=["emissions"],
            dynamic_axes={"ids": {1: "tokens"}, "emissions": {1: "tokens"}},
            opset_version=20,
            dynamo=False,
        )
        if int8:
            _quantize(path)
        graph = onnx.load(path)
    for node in graph.graph.node:
        node.doc_string = ""  # May hold source paths of the machine that trained it.
    return graph.SerializeToString()


def _quantize(path: Path) -> None:
    logging.disable(logging.WARNING)  # The quantiser gives advice through the root logger.
    try:
        quantize_dynamic(
            path,
            path,
            op_types_to_quantize=["MatMul", "LSTM", "Gather"],
            weight_type=QuantType.QInt8,
            per_channel=True,
            reduce_range=True,  # Eight full bits overflow on CPUs without VNNI.
            nodes_to_exclude=["/output/MatMul"],
        )
    finally:
        logging.disable(logging.NOTSET)
