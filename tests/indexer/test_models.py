"""A model's files: their formats, their revision and their place. And a dry run's refusals."""

import os
import re
import shutil
from types import SimpleNamespace

import numpy as np
import pytest
from click.testing import CliRunner
from msgspec.structs import replace
from samples import speeches

import wordrift
from wordrift.cli import cli
from wordrift.encoder.spec import resolve
from wordrift.errors import ModelError, StoreError, WordriftError
from wordrift.indexer import pools
from wordrift.store.manifest import read_manifest, write_manifest
from wordrift.store.writing.transaction import writing

FEW = list(speeches(3))


@pytest.fixture
def model(tiny_model, tmp_path):
    return shutil.copytree(tiny_model, tmp_path / "model")


@pytest.fixture
def pickle_weights(worker):
    def convert(folder, extra):
        import safetensors.torch
        import torch

        torch.save(safetensors.torch.load_file(folder / "model.safetensors") | extra, folder / "pytorch_model.bin")
        (folder / "model.safetensors").unlink()

    return lambda folder, **extra: worker.run(convert, folder, extra)


def test_pickled_weights_give_the_same_vectors(quick_build, model, pickle_weights, tmp_path):
    truth = quick_build(FEW, tmp_path / "a", model=str(model)).vectors("plane")
    pickle_weights(model)
    np.testing.assert_array_equal(quick_build(FEW, tmp_path / "b", model=str(model)).vectors("plane"), truth)


def test_a_pickle_that_names_code_is_refused(quick_build, model, pickle_weights, tmp_path):
    pickle_weights(model, extra=shutil.which)
    with pytest.raises(ModelError, match="code is never run"):
        quick_build(FEW, tmp_path / "i", model=str(model))


def test_the_revision_covers_the_tokenizer(quick_build, model, tmp_path):
    quick_build(FEW[:1], tmp_path / "i", model=str(model))
    tokenizer = model / "tokenizer.json"
    tokenizer.write_text(tokenizer.read_text().replace('"plane"', '"glider"'))
    with pytest.raises(StoreError, match="has model"):
        quick_build(FEW, tmp_path / "i", model=str(model), append=True)


def test_an_index_that_recorded_only_the_weights_still_grows(quick_build, model, tmp_path):
    quick_build(FEW[:1], out := tmp_path / "i", model=str(model))
    manifest, earlier = read_manifest(out), resolve(str(model)).weights_revision
    write_manifest(out, replace(manifest, settings=replace(manifest.settings, revision=earlier)))
    info = quick_build(FEW, out, model=str(model), append=True).info()
    assert (info.documents, info.revision) == (3, earlier)


def test_a_moved_model_is_relinked_without_new_documents(quick_build, model, tmp_path):
    index = quick_build(FEW, tmp_path / "i", model=str(model))
    moved = model.rename(tmp_path / "moved")
    with pytest.raises(ModelError, match="relink"):
        resolve(index.info().model)
    assert quick_build(FEW, index.path, model=str(moved), append=True).info().model == str(moved)
    moved.rename(model)
    CliRunner().invoke(cli, ["index", "--out", str(index.path), "--append", "--model", str(model)])
    assert index.info().model == str(model)


def test_a_model_downloaded_by_commit_is_found_by_name(model, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    shutil.copytree(model, tmp_path / "models--some--bert" / "snapshots" / ("a" * 40))
    assert resolve("some/bert").revision == "a" * 40


def test_a_dry_run_refuses_what_indexing_would(
    quick_build, worker, own_index, tiny_model, model, tmp_path, monkeypatch
):
    monkeypatch.setattr(pools, "Worker", lambda: SimpleNamespace(submit=worker.submit, close=lambda: None))
    (model / "model.safetensors").write_bytes(b"cut short")
    (shutil.copytree(model, tmp_path / "bare") / "model.safetensors").unlink()
    foreign = shutil.copytree(tiny_model, tmp_path / "foreign") / "tokenizer.json"
    foreign.write_text(re.sub(r'"plane": \d+', '"plane": 9999', foreign.read_text()))
    (shutil.copytree(own_index.path, tmp_path / "headless") / "manifest.json").unlink()
    before, new = sorted(os.walk(own_index.path)), tmp_path / "new"
    for corpus, out, options in (
        (FEW, own_index.path, {}),
        (FEW, model, {}),
        (FEW, own_index.path, {"append": True, "recipe": "paper"}),
        ([FEW[0] | {"text": "Changed."}], own_index.path, {"append": True}),
        (FEW, new, {"words": ["zeppelin"]}),
        (FEW, new, {"model": str(model)}),
        (FEW, new, {"model": str(tmp_path / "bare")}),
        (FEW, new, {"model": str(foreign.parent)}),
        (FEW, new, {"precision": "int4"}),
        (FEW, tmp_path / "headless", {}),
    ):
        options = {"model": str(tiny_model), "language": "en"} | options
        with pytest.raises(WordriftError) as dry:
            wordrift.dry_run(corpus, out, progress=False, **options)
        with pytest.raises(WordriftError) as real:
            quick_build(corpus, out, **options)
        assert str(dry.value) == str(real.value)
    with writing(own_index.path), pytest.raises(StoreError, match="Another wordrift"):
        wordrift.dry_run(FEW, own_index.path, append=True, progress=False)
    dry = wordrift.dry_run([*FEW, FEW[0] | {"id": "new"}], own_index.path, append=True, progress=False)
    assert (dry.plan.documents, dry.info.documents) == (1, 4) and sorted(os.walk(own_index.path)) == before
