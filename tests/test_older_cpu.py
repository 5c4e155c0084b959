"""valgrind offers a CPU with AVX2 and without VNNI."""

import platform
import subprocess
import sys
from shutil import which

import numpy as np
import pytest
from onnx import TensorProto, helper, numpy_helper
from serving import REPORT

from zhailu.models import BUNDLED

PROGRAM = """
import os, sys
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import numpy, onnxruntime
for graph, path in zip(sys.argv[1::2], sys.argv[2::2]):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    numpy.save(path, onnxruntime.InferenceSession(graph, options).run(None, {"ids": numpy.load(path)})[0])
"""


def overflowing_graph():
    inputs, outputs = (
        [helper.make_tensor_value_info(name, kind, None)]
        for name, kind in (("ids", TensorProto.UINT8), ("sums", TensorProto.INT32))
    )
    weights = numpy_helper.from_array(np.full((64, 64), 127, np.int8), "weights")
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger", ["ids", "weights"], ["sums"])], "-", inputs, outputs, [weights]
    )
    return helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9).SerializeToString()


@pytest.mark.skipif(not which("valgrind") or platform.machine() != "x86_64", reason="needs valgrind on x86-64")
def test_fast_gives_the_same_scores_where_eight_full_bits_overflow(extractor, tmp_path):
    ids = extractor.tagger.vocabulary.encode(REPORT).ids
    np.save(scores := tmp_path / "scores.npy", ids[None])
    np.save(sums := tmp_path / "sums.npy", np.full((8, 64), 255, np.uint8))
    (control := tmp_path / "control.onnx").write_bytes(overflowing_graph())
    jobs = [BUNDLED / "fast" / "network.onnx", scores, control, sums]
    subprocess.run(["valgrind", "--tool=none", "-q", sys.executable, "-c", PROGRAM, *jobs], check=True)
    assert np.load(sums).max() < 64 * 255 * 127
    assert np.abs(np.load(scores)[0] - extractor.tagger.network([ids])[0]).mean() < 0.05
