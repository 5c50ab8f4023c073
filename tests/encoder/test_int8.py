"""The int8 steps against numpy. Run as a script, this checks the instructions that Numba is told to compile for."""

import os
import subprocess
import sys

import numpy as np
import pytest
from scipy.special import ndtr, softmax

from wordrift.compute.compiled import processor_features
from wordrift.encoder.cpu import int8_product
from wordrift.encoder.cpu.int8 import Int8Kernels
from wordrift.encoder.verdict import may_have_gpu

own_products = pytest.mark.skipif(int8_product._THROUGH_TORCH, reason="this processor multiplies through torch")


def check_products():
    chance = np.random.default_rng(0)
    for rows, inputs, outputs in [(1, 1, 1), (7, 64, 64), (100, 3072, 130), *chance.integers(1, 200, (20, 3))]:
        for levels in (np.arange(-127, 128), [-127, 127]):  # the extremes would saturate a careless 16-bit sum
            codes, wanted = (chance.choice(levels, (n, inputs)).astype(np.float32) for n in (rows, outputs))
            weights = np.array([np.rint(row / int8_product.weight_step(row)) for row in wanted]).astype(np.int8)
            assert np.abs(weights).max() >= 31  # however they lie, weights keep six bits
            left = int8_product.empty_codes(rows, inputs)
            left[:], left[:, :inputs] = 99, (codes.astype(int) + int8_product.SHIFT).astype(np.int8)
            sums = int8_product.multiply(left, int8_product.pack(weights))
            np.testing.assert_array_equal(sums, codes.astype(int) @ weights.T)


def check_attention():
    from wordrift.encoder.cpu.attention import attend, padded

    chance = np.random.default_rng(0)
    for length, width in [(1, 64), (16, 64), (17, 26), (130, 32)]:
        qkv = np.full((3, 2, padded(length), padded(width)), np.nan, np.float32)  # what overshoots must not leak
        query, key, value = qkv[:, :, :length, :width] = 2 * chance.standard_normal((3, 2, length, width))
        attend(qkv, length, width, ours := np.empty((length, 2 * width), np.float32))
        truth = softmax(query @ key.transpose(0, 2, 1) / width**0.5, 2) @ value
        np.testing.assert_allclose(ours, np.hstack(truth), atol=1e-3)


@own_products
def test_products_are_exact():
    check_products()


def test_attention_equals_its_formula():
    check_attention()


@pytest.mark.parametrize("features", ["avx2,fma", "avx2,fma,avxvnni", "avx2,fma,avx512f,avx512bw", ""])
def test_other_processors_get_the_same_results(features):
    """With no features the products go through torch, as they do on Intel's matrix unit."""
    wanted = set(filter(None, features.split(",")))
    if not wanted <= processor_features():
        pytest.skip(f"this processor lacks {features}")
    target = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ",".join(f"+{name}" for name in sorted(wanted))}
    run = subprocess.run([sys.executable, __file__], env=os.environ | target, capture_output=True, text=True)
    assert (run.returncode, run.stdout) == (0, "own\n" if wanted else "torch\n"), run.stderr


@own_products
def test_a_neuron_far_above_the_rest_costs_them_no_bits():
    chance, kernels = np.random.default_rng(0), Int8Kernels()
    x, up, down = (chance.standard_normal(shape, np.float32) for shape in ((9, 64), (200, 64), (70, 200)))
    bias, ones, zeros = np.zeros(200, np.float32), np.ones(64, np.float32), np.zeros(70, np.float32)
    bias[[0, 5, 130, 199]], down[:, [0, 5, 130, 199]] = 300, np.sign(down[:, :4]) * np.abs(down).max(1)[:, None]
    x, operand = kernels.norm(x, (ones, 0 * ones), 1e-12)
    hidden = kernels.linear_gelu(operand, kernels.product((up / 8, bias), None))
    before = x @ up.T / 8 + bias
    truth, rest = before * ndtr(before) @ down.T, chance.standard_normal((9, 70))
    residual = (rest - truth).astype(np.float32)  # so that any error stands out against `rest`
    ours, _ = kernels.linear_add_norm(hidden, kernels.product((down, zeros), None), residual, (zeros + 1, zeros), 0.0)
    assert np.corrcoef(ours.ravel(), rest.ravel())[0, 1] > 0.95


@own_products
@pytest.mark.skipif(may_have_gpu(), reason="a GPU is reached through torch")
def test_reading_a_sentence_imports_neither_torch_nor_transformers(tiny_model):
    code = f"""
import sys
from wordrift.corpus.text.sentences import marked
from wordrift.encoder import jobs
from wordrift.encoder.masking import mask_jobs
from wordrift.encoder import spec
model, sentences = spec.Spec({str(tiny_model)!r}), [marked("The plane landed.", [(4, 9)])]
jobs.describe_machine(model), jobs.embed(model, sentences), mask_jobs.fill_masks(model, sentences, 5, True)
assert not {{"torch", "transformers"}} & sys.modules.keys()
"""
    subprocess.run([sys.executable, "-c", code], check=True)


if __name__ == "__main__":
    check_products()
    check_attention()
    print("torch" if "torch" in sys.modules else "own")
