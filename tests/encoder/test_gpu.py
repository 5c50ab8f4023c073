"""No GPU is needed: `pretend_gpu` keeps a GPU's rules, and the driver's answers are made up."""

import json
import os
import re
import threading
import time
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner
from safetensors.numpy import save_file

from wordrift import diagnosis
from wordrift.cli import cli
from wordrift.compute import nvidia
from wordrift.encoder import jobs, verdict
from wordrift.encoder.spec import Spec
from wordrift.errors import ModelError
from wordrift.store import vectors

V100, H100 = nvidia.Card("V100", 7.0, False), nvidia.Card("H100", 9.0, False)


@pytest.fixture(scope="module")
def pretend(worker):
    def call(name, *args, **kwargs):
        import pretend_gpu

        return getattr(pretend_gpu, name)(*args, **kwargs)

    return lambda *args, **kwargs: worker.run(call, *args, **kwargs)


@pytest.fixture(scope="module")
def other_model(make_model, tmp_path_factory):
    return str(make_model(tmp_path_factory.mktemp("electra"), architecture="electra"))


@pytest.fixture
def machine(monkeypatch):
    def install(*cards, driver=13, torch="13.0"):
        monkeypatch.setattr(nvidia, "driver", lambda: nvidia.Driver(driver, cards))
        monkeypatch.setattr(verdict, "torch_build", lambda: {"cuda": torch})
        monkeypatch.setattr(verdict, "_is_apple_silicon", lambda: False)
        monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "0,1")

    return install


def test_the_pretence_catches_mixed_devices(pretend):
    with pytest.raises(RuntimeError, match="mixes devices"):
        pretend("mix_devices")


@pytest.mark.parametrize(
    ("device", "capability", "is_flash"), [("cuda:1", (9, 0), True), ("cuda:0", (7, 5), False), ("mps", (0, 0), False)]
)
def test_a_good_device_passes(pretend, tiny_model, tmp_path, device, capability, is_flash):
    matrix = np.random.default_rng(0).standard_normal((64, 32), np.float32)
    save_file({"mean": np.zeros(64, np.float32), "matrix": matrix}, tmp_path / "tuning")
    for spec in (Spec(str(tiny_model), tuning=str(tmp_path / "tuning")), Spec(str(tiny_model), recipe="paper")):
        found, calls, uses_cudnn = pretend("try_device", spec, device, capability=capability)
        assert (found.problem, found.precision) == (None, "float16") and found.cosine > 0.99
        assert ("_flash_attention_forward" in calls) == is_flash
        assert found.most_processes == (1 if device == "mps" else 3)
        assert device == "mps" or not uses_cudnn


def test_another_architecture_passes_too(pretend, other_model):
    found, calls, _ = pretend("try_device", Spec(other_model), "cuda:0")
    assert found.problem is None and "linear" in calls
    assert not pretend("hub_kernels_are_on", other_model)


@pytest.mark.parametrize(
    ("fault", "problem"), [("no kernel", "no kernel image"), ("no handle", "ALLOC_FAILED"), ("wrong", "differ")]
)
def test_a_bad_device_fails_with_its_reason(pretend, tiny_model, fault, problem):
    assert problem in pretend("try_device", Spec(str(tiny_model)), "cuda:0", fault=fault)[0].problem


def test_a_worker_that_holds_a_card_tries_it_itself(pretend, tiny_model):
    machine = pretend("describe_while_holding", Spec(str(tiny_model)), "cuda:1")
    assert (machine.gpus, machine.precision, machine.verdicts[0].device) == (1, "float16", "cuda:1")


def test_a_device_that_fails_later_gives_a_plain_error(pretend, tiny_model):
    with pytest.raises(ModelError, match=r"cuda:0 failed.*Rerun"):
        pretend("embed", Spec(str(tiny_model)), "cuda:0", fault="no kernel")


def test_masks_and_affinity_match_the_cpu(pretend, tiny_model, other_model):
    for model in (str(tiny_model), other_model):
        (on_gpu, calls), (on_cpu, _) = (pretend("fillers", model, device) for device in ("cuda:0", "cpu"))
        shared = on_gpu.keys() & on_cpu.keys()
        assert calls and len(shared) >= 4 and all(abs(on_gpu[word] - on_cpu[word]) < 0.05 for word in shared)
    (on_gpu, calls), (on_cpu, _) = (pretend("affinity", device) for device in ("cuda:0", "cpu"))
    assert calls and on_gpu.tolist() == on_cpu.tolist()


@pytest.mark.parametrize(
    ("card", "versions", "words"),
    [
        (H100, {"torch": None}, "without CUDA.*--torch-backend auto"),
        (V100, {"torch": None}, "without CUDA.*cu126"),
        (H100, {"driver": 12}, "needs CUDA 13.0.*Update the driver"),
    ],
)
def test_a_wrong_build_is_named_with_what_to_install(machine, capsys, card, versions, words):
    machine(card, **versions)
    assert verdict.choose(None) == "cpu" and os.environ["CUDA_VISIBLE_DEVICES"] == ""
    assert re.search(words, capsys.readouterr().err)


def test_a_card_that_fails_its_trial_leaves_the_cpu_and_its_estimate(machine, monkeypatch, tiny_model):
    """The trial really runs, on a card that no machine has."""
    machine(V100)
    monkeypatch.setattr(verdict, "_candidates", lambda: [verdict.Verdict("cuda:99", "V100")])
    monkeypatch.setattr(jobs, "describe_cpu", lambda _: jobs.Machine("CPU", 0, "int8", 64, 1e4))
    found = jobs.describe_machine(Spec(str(tiny_model)))
    assert (found.device, found.gpus, found.pieces_per_second) == ("CPU", 0, 1e4)
    assert found.verdicts[0].complaint.startswith("The V100 is not used: a trial batch failed")


def test_a_trial_that_does_not_end_is_given_up(machine):
    machine(H100)
    (hung,) = verdict.examine(None, seconds=0.01)
    assert hung.complaint.startswith("The H100 is not used: a trial batch did not end in 0.01 s. Try again")


def test_a_worker_takes_the_least_busy_card_and_an_exclusive_one_admits_one(machine, monkeypatch):
    machine(H100, H100._replace(is_exclusive=True), V100)
    results = {"cuda:0": {"used_bytes": 9}, "cuda:1": {"used_bytes": 1}, "cuda:2": {"problem": "no kernel image"}}
    monkeypatch.setattr(verdict, "_try_apart", lambda _, gpu, __: replace(gpu, most_processes=5, **results[gpu.device]))
    shared, exclusive, old = verdict.examine(None)
    assert (shared.most_processes, exclusive.most_processes) == (5, 1) and "cu126" in old.advice
    assert verdict.choose(None) == "cuda:1"


def test_a_few_sentences_do_not_wait_for_a_gpu(monkeypatch):
    monkeypatch.setattr(verdict, "own_device", lambda: "cuda:1")
    monkeypatch.setattr(jobs, "encoder_for", lambda spec: SimpleNamespace(vectors=lambda _: spec.device))
    assert [jobs.embed(Spec("any"), [None] * count) for count in (1, 5000)] == ["cpu", "cuda:1"]


@pytest.mark.parametrize(("fault", "seconds"), [(lambda *_: os._exit(134), 60), (lambda *_: time.sleep(3600), 1)])
def test_faiss_outlives_a_gpu_that_aborts_or_hangs(machine, monkeypatch, fault, seconds):
    machine(V100)
    vectors._gpu_process.cache_clear()
    monkeypatch.setattr(vectors, "_GPU_SECONDS", seconds)
    monkeypatch.setattr(vectors, "_GPU_PAIRS", 1)
    monkeypatch.setattr(vectors, "_gpu_failed", threading.Event())
    monkeypatch.setattr(vectors, "_on_gpu", fault)
    rows = np.eye(8, dtype=np.float32)
    assert vectors.knn(rows, rows, 1)[1].ravel().tolist() == list(range(8)) and vectors._gpu_failed.is_set()


def test_doctor_reports_each_device(monkeypatch, worker):
    bad = verdict.Verdict("cuda:0", "V100", "a trial batch failed", "Install another.")
    monkeypatch.setattr(diagnosis, "examine", lambda *_: [bad])
    monkeypatch.setattr(diagnosis, "cached_folder", lambda *_: None)
    monkeypatch.setattr(diagnosis, "Worker", lambda: SimpleNamespace(run=worker.run, close=lambda: None))
    cpu, gpu = json.loads(CliRunner().invoke(cli, ["doctor", "--format", "json"]).stdout)["devices"]
    assert cpu["used"] and cpu["words_per_second"] > 0 and not gpu["used"]
    assert "! cuda:0: a trial batch failed. Install another." in CliRunner().invoke(cli, ["doctor"]).stdout
