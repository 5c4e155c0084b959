import numpy as np
import onnx
import pytest
import torch

from zhailu.tagging.manifest import Layer
from zhailu.tagging.runtime import Runtime
from zhailu.training.architectures import ARCHITECTURES
from zhailu.training.export import export_onnx
from zhailu.training.loss import Target
from zhailu.training.model import Model
from zhailu.training.pretrained import load_pretrained
from zhailu.training.samples import Sample
from zhailu.training.trainer import batch_loss

LAYERS = [Layer(name="first", labels=("a", "b")), Layer(name="second", labels=("c",))]
LENGTHS = (3, 26, 7, 140)


@pytest.fixture(scope="module", params=ARCHITECTURES)
def model(request, tiny_bert):
    torch.manual_seed(0)
    model = Model.from_pretrained(load_pretrained(str(tiny_bert)), ARCHITECTURES[request.param], LAYERS)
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


def test_int8_is_near_torch_ignores_its_neighbours_and_cannot_overflow(model, windows):
    graph = export_onnx(model.network)
    runtime = Runtime(graph)
    for window, found in zip(windows, runtime(windows), strict=True):
        expected = model.network(torch.from_numpy(window)[None])[0].detach().numpy()
        assert np.abs(found - expected).mean() < 0.1 * expected.std()
        np.testing.assert_array_equal(found, next(runtime([window])))
    # Without VNNI, two products of a byte and a weight are summed in 16 bits.
    weights = [onnx.numpy_helper.to_array(tensor) for tensor in onnx.load_from_string(graph).graph.initializer]
    assert 2 * 255 * max(np.abs(w.astype(int)).max() for w in weights if w.dtype == np.int8) < 2**15


def test_a_layer_that_the_data_does_not_label_is_not_taught_o(model, windows):
    sample = Sample(windows[2], 1, 6, {"first": Target.labelled(np.array([0, 1, 2, 0, 3]), 5)})
    (gradient,) = torch.autograd.grad(batch_loss(model, [sample]), model.network.output.weight)
    assert gradient[model.manifest.columns["first"]].any()
    assert not gradient[model.manifest.columns["second"]].any()
