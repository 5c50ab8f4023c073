"""What happens when processes die."""

import itertools
import json
import os
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from samples import contents, speeches

import wordrift
from wordrift.encoder.jobs import Machine
from wordrift.encoder.spec import Spec
from wordrift.encoder.verdict import Verdict
from wordrift.errors import ModelError
from wordrift.indexer import build, pools
from wordrift.indexer.request import Observer, Request
from wordrift.store.writing import transaction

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
        pool.run(lambda spec: os._exit(1), Spec("any"))


def gpus(*most_processes, rate=3e6):
    return tuple(
        Verdict(f"cuda:{number}", "GPU", None if most else "broken", pieces_per_second=rate, most_processes=most)
        for number, most in enumerate(most_processes)
    )


@pytest.fixture
def large_host(monkeypatch):
    monkeypatch.setattr("loky.cpu_count", lambda: 16)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=128 << 30))


def test_every_good_gpu_gets_shards(monkeypatch, large_host):
    monkeypatch.setattr(pools, "Worker", lambda: ThreadPoolExecutor(1))
    pool = pools.Pool(pools.Worker())
    pool.grow(Machine("GPU", 2, "float16", 768, 6e6, gpus(0, 1, 1)), shards=12)
    devices = [
        device for device, _ in pool.map(lambda spec: time.sleep(0.01) or spec.device, Spec("a"), [((), 1)] * 12)
    ]
    assert len(devices) == 12 and set(devices) == {"cuda:1", "cuda:2"}


def test_processes_feed_a_gpu_within_its_memory_and_the_hosts_means(monkeypatch, large_host):
    assert len(pools.assign_gpus(gpus(20, rate=1e5))) == 2
    assert len(pools.assign_gpus(gpus(20))) == 9
    assert pools.assign_gpus(gpus(1, 2)) == ["cuda:0", "cuda:1", "cuda:1"]
    monkeypatch.setattr("loky.cpu_count", lambda: 4)
    assert len(pools.assign_gpus(gpus(20))) == 2
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(available=4 << 30))
    assert len(pools.assign_gpus(gpus(20, 20))) == 1


def test_one_process_runs_two_jobs_at_once():
    both = threading.Barrier(2, timeout=20)
    results = pools.Pool(ThreadPoolExecutor(1)).map(lambda _: both.wait(), Spec("a"), [((), 1), ((), 2)])
    assert sorted(size for _, size in results) == [1, 2]


def test_jobs_go_on_while_the_driver_merges(tiny_model, worker, tmp_path, monkeypatch):
    monkeypatch.setattr(build, "CPU_SHARD_WORDS", 200)
    monkeypatch.setattr(build, "GPU_SHARD_WORDS", 200)
    add_run, advanced, shards = transaction.Writer.add_run, threading.Event(), itertools.count(1)

    class Watcher(Observer):
        def advanced(self, words):
            if next(shards) == 8:
                advanced.set()

    def slow_add_run(*arguments):
        assert advanced.wait(20)
        add_run(*arguments)

    monkeypatch.setattr(transaction.Writer, "add_run", slow_add_run)
    assert build.build(speeches(), tmp_path / "i", Request("en", str(tiny_model)), Watcher(), worker).documents == 40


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
