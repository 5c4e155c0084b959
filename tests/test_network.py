import numpy as np
import onnx
import pytest
import torch
from conftest import labelled_lines

from zhailu.tagging.manifest import Layer, Manifest
from zhailu.tagging.runtime import Runtime
from zhailu.training.architectures import ARCHITECTURES
from zhailu.training.encoders import CompactEncoder, Word2vecEncoder
from zhailu.training.export import export_onnx
from zhailu.training.loss import Target
from zhailu.training.model import Model
from zhailu.training.network import Network
from zhailu.training.pretrained import load_pretrained
from zhailu.training.samples import Sample
from zhailu.training.trainer import batch_loss
from zhailu.training.word_vectors import model_on_vectors, train_vectors

LAYERS = [Layer(name="first", labels=("a", "b")), Layer(name="second", labels=("c",))]
LENGTHS = (3, 26, 7, 140)


@pytest.fixture(scope="module", params=ARCHITECTURES)
def model(request, tiny_bert):
    torch.manual_seed(0)
    architecture = ARCHITECTURES[request.param]
    if architecture.encoder == "word2vec":
        model = model_on_vectors(
            train_vectors([line["text"] for line in labelled_lines(20)], 16, 0), architecture, LAYERS
        )
    else:
        model = Model.from_pretrained(load_pretrained(str(tiny_bert)), architecture, LAYERS)
    for weights in model.trainable().values():  # Some start at zero, which would hide their mistakes.
        weights.data += 0.05 * torch.randn_like(weights)
    model.network.eval()
    return model


@pytest.fixture
def windows(model):
    rng = np.random.default_rng(0)
    return [rng.integers(1, len(model.vocabulary.rows), length) for length in LENGTHS]


def test_onnx_alone_equals_torch_in_a_padded_batch_at_unseen_lengths(model, windows):
    ids = torch.nn.utils.rnn.pad_sequence(list(map(torch.from_numpy, windows)), batch_first=True)
    expected = model.network(ids, ids != 0).detach().numpy()
    for found, row in zip(Runtime(export_onnx(model.network, int8=False))(windows), expected, strict=True):
        np.testing.assert_allclose(found, row[: len(found)], atol=2e-4)


def test_int8_is_near_torch_ignores_its_neighbours_and_cannot_overflow(model, windows, monkeypatch):
    monkeypatch.setattr("zhailu.tagging.runtime._LARGE_BYTES", 0)  # A lone window then runs on several threads.
    graph = export_onnx(model.network)
    runtime = Runtime(graph, workers=2)
    for window, found in zip(windows, runtime(windows), strict=True):
        expected = model.network(torch.from_numpy(window)[None])[0].detach().numpy()
        assert np.abs(found - expected).mean() < 0.1 * expected.std()
        np.testing.assert_array_equal(found, runtime([window])[0])
    # Without VNNI, two products of a byte and a weight are summed in 16 bits.
    weights = [onnx.numpy_helper.to_array(tensor) for tensor in onnx.load_from_string(graph).graph.initializer]
    largest = [np.abs(w.astype(int)).max() for w in weights if w.dtype == np.int8]
    assert largest or model.manifest.architecture.context == "bigru"  # A GRU stays in floats.
    assert 2 * 255 * max(largest, default=0) < 2**15


def test_a_layer_that_the_data_does_not_label_is_not_taught_o(model, windows):
    sample = Sample(windows[2], 1, 6, {"first": Target.labelled(np.array([0, 1, 2, 0, 3]), 5)})
    (gradient,) = torch.autograd.grad(batch_loss(model, [sample]), model.network.output.weight)
    assert gradient[model.manifest.columns["first"]].any()
    assert not gradient[model.manifest.columns["second"]].any()


@pytest.mark.parametrize("arch", ["compact", "word2vec-bigru-selfatt-crf", "word2vec-cnn-lstm"])
def test_no_part_makes_a_tensor_on_the_cpu_while_on_another_device(arch):
    manifest = Manifest(architecture=ARCHITECTURES[arch], layers=tuple(LAYERS))
    encoder = (CompactEncoder if arch == "compact" else Word2vecEncoder)(20, manifest.architecture)
    ids = torch.ones((2, 6), dtype=torch.long, device="meta")
    assert Network(encoder, manifest).to("meta")(ids, ids != 0).shape == (2, 6, 8)
