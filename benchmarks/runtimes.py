"""Our int8 kernels against ONNX Runtime and OpenVINO in int8, on one thread and in processor time.

    pip install onnx onnxruntime openvino nncf && python benchmarks/runtimes.py [MODEL LAYERS]

The others get their best case: fused operators, batches with no padding, and the quicker of two batch sizes.
"""

import argparse
import logging
import os
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from itertools import groupby, islice
from pathlib import Path

import numpy as np
import onnx
from harness import header, row
from threadpoolctl import threadpool_limits

from wordrift.compute.arrays import unit
from wordrift.corpus.options import ReadOptions
from wordrift.corpus.stream import read
from wordrift.corpus.text.sentences import split
from wordrift.demo import addresses
from wordrift.encoder.cpu.int8 import Int8Kernels
from wordrift.encoder.forward.packed import PackedModel, position_vectors
from wordrift.encoder.pieces import Splitter
from wordrift.encoder.spec import ENGLISH_MODEL, resolve
from wordrift.encoder.weights import Weights

MICROSOFT = "com.microsoft"


def graph(config, weight, layers, fused):
    """From embeddings [sentence, piece, width] to the sum of the last two layers."""
    nodes, constants, width, heads = [], [], config["hidden_size"], config["num_attention_heads"]

    def op(kind, *inputs, **attributes):
        names = []
        for each in inputs:
            if not isinstance(each, str):
                constants.append(onnx.numpy_helper.from_array(np.asarray(each), each := f"c{len(constants)}"))
            names.append(each)
        nodes.append(onnx.helper.make_node(kind, names, [out := f"n{len(nodes)}"], out, **attributes))
        return out

    def pair(name):
        return weight(f"{name}.weight").T.copy(), weight(f"{name}.bias")

    def linear(x, name):
        matrix, bias = pair(name)
        return op("Add", op("MatMul", x, matrix), bias)

    def norm(x, name, residual=None):
        x = op("Add", x, residual) if residual else x
        return op("LayerNormalization", x, *pair(f"{name}.LayerNorm"), epsilon=1e-12)

    def attention(x, name):
        parts = [f"{name}.{part}" for part in ("query", "key", "value")]
        if fused:
            joined = (np.concatenate(each, -1) for each in zip(*map(pair, parts), strict=True))
            return op("Attention", x, *joined, num_heads=heads, domain=MICROSOFT)
        query, key, value = (
            op("Transpose", op("Reshape", linear(x, part), [0, 0, heads, width // heads]), perm=order)
            for part, order in zip(parts, ([0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3]), strict=True)
        )
        shares = op("Softmax", op("Mul", op("MatMul", query, key), np.float32((width // heads) ** -0.5)))
        return op("Reshape", op("Transpose", op("MatMul", shares, value), perm=[0, 2, 1, 3]), [0, 0, width])

    states = [norm("x", "embeddings")]
    for name in (f"encoder.layer.{number}" for number in range(layers)):
        context = linear(attention(states[-1], f"{name}.attention.self"), f"{name}.attention.output.dense")
        x = norm(context, f"{name}.attention.output", states[-1])
        hidden = op("Gelu", linear(x, f"{name}.intermediate.dense"), domain=MICROSOFT if fused else None)
        states.append(norm(linear(hidden, f"{name}.output.dense"), f"{name}.output", x))
    ends = [
        [onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["sentences", "pieces", width])]
        for name in ("x", op("Add", *states[-2:]))
    ]
    operators = [onnx.helper.make_opsetid("", 20), onnx.helper.make_opsetid(MICROSOFT, 1)]
    whole = onnx.helper.make_graph(nodes, "encoder", *ends, constants)
    return onnx.helper.make_model(whole, opset_imports=operators, ir_version=10)


def with_onnx_runtime(path):
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    return lambda x: session.run(None, {"x": x})[0]


def with_openvino(model, **settings):
    import openvino

    compiled = openvino.Core().compile_model(model, "CPU", {"INFERENCE_NUM_THREADS": 1, **settings})
    return lambda x: compiled(x)[0]


def rivals(config, weight, layers, folder, calibration):
    """float32 comes first, as the truth."""
    os.environ.update(ORT_DISABLE_TELEMETRY="1", NNCF_CI="1", CI="true")  # each reports its use to its maker otherwise
    import nncf
    import openvino
    from onnxruntime.quantization import quantize_dynamic

    nncf.set_log_level(logging.ERROR)
    onnx.save(graph(config, weight, layers, fused=True), fused := folder / "fused.onnx")
    yield "ONNX Runtime, float32", with_onnx_runtime(fused)
    types = {"DefaultTensorType": onnx.TensorProto.FLOAT}
    quantize_dynamic(fused, folder / "int8.onnx", per_channel=True, extra_options=types)
    yield "ONNX Runtime, int8", with_onnx_runtime(folder / "int8.onnx")
    onnx.save(graph(config, weight, layers, fused=False), plain := folder / "plain.onnx")
    compressed = nncf.compress_weights(openvino.convert_model(plain))
    yield "OpenVINO, int8 weights", with_openvino(compressed, DYNAMIC_QUANTIZATION_GROUP_SIZE=128)
    options = {"model_type": nncf.ModelType.TRANSFORMER, "subset_size": len(calibration)}
    calibrated = nncf.quantize(openvino.convert_model(plain), nncf.Dataset(calibration), **options)
    yield "OpenVINO, int8 calibrated", with_openvino(calibrated)


def groups_of_one_length(folder, count):
    """The pieces of sentences from the addresses: a group for each of so many lengths, from short to long."""
    texts = (s.text for document in read(addresses(), ReadOptions(), print) for s in split(document))
    rows = sorted((each.ids for each in Splitter(folder).tokenizer.encode_batch(list(islice(texts, 8000)))), key=len)
    lengths = {len(rows[len(rows) * (2 * step + 1) // (2 * count)]) for step in range(count)}
    return [np.array(list(same)[: 1024 // length]) for length, same in groupby(rows, len) if length in lengths]


def timed(run, groups, sizes):
    """The best pieces a second, and the states."""
    best = 0
    for pieces in sizes:  # the first also compiles
        batches = [batch for ids in groups for batch in np.array_split(ids, -(-ids.size // pieces))]
        start = time.process_time()
        states = [run(batch).reshape(batch.size, -1) for batch in batches]
        best = max(best, sum(ids.size for ids in groups) / (time.process_time() - start))
    return best, np.concatenate(states)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", nargs="?", default=ENGLISH_MODEL)
    parser.add_argument("layers", nargs="?", type=int, default=9)
    asked = parser.parse_args()
    model = resolve(asked.model)
    config, weight, groups = model.config, Weights(model), groups_of_one_length(model.folder, 4)
    words, positions = weight("embeddings.word_embeddings.weight"), position_vectors(config, weight)
    network = PackedModel(config, weight, (asked.layers - 1, asked.layers), Int8Kernels(), ThreadPoolExecutor(1))

    def embedded(ids):
        return words[ids] + positions[: ids.shape[1]]

    def ours(ids):
        return network(ids.ravel(), np.full(len(ids), ids.shape[1]), np.arange(ids.size))

    calibration = [embedded(ids[:2]) for ids in groups_of_one_length(model.folder, 15)]
    with tempfile.TemporaryDirectory() as scratch, threadpool_limits(1):
        found = {"wordrift, int8": timed(ours, groups, [256] * 4)}
        for name, run in rivals(config, weight, asked.layers, Path(scratch), calibration):
            sizes = [1024] if "float32" in name else [256, 256, 1024, 1024]
            found[name] = timed(lambda ids, run=run: run(embedded(ids)), groups, sizes)
    truth = found["ONNX Runtime, float32"][1]
    mean, deviation = truth.mean(0), truth.std(0)
    header("runtime", "pieces/s", "against ours", "cosine to float32")
    for name, (rate, states) in found.items():
        cosine = (unit((states - mean) / deviation) * unit((truth - mean) / deviation)).sum(1).mean()
        row(name, f"{rate:,.0f}", f"{rate / found['wordrift, int8'][0]:.2f}", f"{cosine:.4f}")


if __name__ == "__main__":
    main()
