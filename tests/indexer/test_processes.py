"""What happens when processes die."""

import json
import os
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest
from samples import contents, speeches

import wordrift
from wordrift.errors import ModelError
from wordrift.indexer import build, pools
from wordrift.indexer.request import Observer, Request

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs fork and signals")


def test_killed_at_every_step(tiny_model, tmp_path):
    script = Path(__file__).parents[1] / "crashing.py"
    run = subprocess.run([sys.executable, script, tmp_path, tiny_model], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    steps = dict(line.split() for line in run.stdout.splitlines())
    assert list(steps) == ["build", "append", "replace", "annotate", "compact"]
    assert int(steps.pop("annotate")) > 8 and min(map(int, steps.values())) > 12


def test_workers_die_with_a_killed_parent_and_the_rerun_resumes(quick_build, tiny_model, tmp_path):
    corpus, out = tmp_path / "corpus.jsonl", tmp_path / "i"
    corpus.write_text("".join(json.dumps(document) + "\n" for document in speeches(1200)))
    small_shards = "from wordrift.indexer import build as b; b.CPU_SHARD_WORDS = b.GPU_SHARD_WORDS = 2000"
    script = f"{small_shards}; import wordrift.cli; wordrift.cli.main()"
    process = psutil.Popen([sys.executable, "-c", script, "index", corpus, "--out", out, "--model", tiny_model])
    while not (out / "staging" / "journal.json").exists():
        assert process.poll() is None
        time.sleep(0.01)
    children = process.children(recursive=True)
    process.kill()
    process.wait()
    _, alive = psutil.wait_procs(children, timeout=3)
    for _ in range(300):  # orphans may linger as zombies, which is dead enough
        if not (alive := [child for child in alive if child.is_running() and child.status() != "zombie"]):
            break
        time.sleep(0.1)
    assert children and not alive
    resumed = quick_build(corpus, out)
    assert resumed.outcome.resumed and len(resumed.usages("plane")) == 3600


def test_a_dead_worker_is_a_clear_error(tmp_path):
    with pytest.raises(ModelError, match="Rerun"), pools.open_pool(None) as pool:
        pool.run(lambda spec: os._exit(1), None)


def test_every_gpu_gets_shards(monkeypatch):
    from concurrent.futures import ThreadPoolExecutor

    from wordrift.encoder.jobs import Machine
    from wordrift.encoder.spec import Spec

    monkeypatch.setattr(pools, "Worker", lambda: ThreadPoolExecutor(1))
    pool = pools.Pool(pools.Worker())
    pool.grow(Machine("GPU", 3, "float16", 768, 1e6), shards=12)
    assert {gpu for gpu, _ in pool.map(lambda spec: spec.gpu, Spec("any"), [((), 1)] * 12)} == {0, 1, 2}


@pytest.mark.parametrize(("rate", "cores", "processes"), [(1e5, 16, 2), (3e6, 16, 10), (3e6, 4, 2), (3e6, 1, 1)])
def test_a_fast_gpu_gets_the_processes_to_feed_it(monkeypatch, rate, cores, processes):
    from wordrift.encoder.jobs import Machine

    monkeypatch.setattr("loky.cpu_count", lambda: cores)
    pool = pools.Pool(pools.Worker())
    pool.grow(Machine("GPU", 1, "float16", 768, rate), shards=100)
    assert len(pool.slots) == processes


def test_a_cluster_that_loses_a_worker_equals_the_local_run(index, tiny_model, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(build, "CPU_SHARD_WORDS", 200)
    monkeypatch.setattr(build, "GPU_SHARD_WORDS", 200)
    loopback = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": "127.0.0.1:0"}
    with distributed.LocalCluster(n_workers=2, threads_per_worker=1, **loopback) as cluster:
        victims = [cluster.workers[0].pid]

        class Killer(Observer):
            def advanced(self, words):
                while victims:
                    os.kill(victims.pop(), 9)

        request = Request(model=str(tiny_model), scheduler=cluster.scheduler_address)
        build.build(speeches(), tmp_path / "i", request, Killer())
    remote = wordrift.open(tmp_path / "i")
    assert not victims and contents(remote) == contents(index)
    assert abs(remote.vectors("plane") - index.vectors("plane")).max() < 0.01
