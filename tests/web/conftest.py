import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from hostile import hostile_speeches
from samples import EVERYDAY, FLIGHT, GEOMETRY


@pytest.fixture(scope="session")
def served(quick_build, tmp_path_factory):
    """The index behind `address`."""
    with quick_build(hostile_speeches(), tmp_path_factory.mktemp("served") / "served.idx") as index:
        yield index


@pytest.fixture(scope="session")
def norms_file(tmp_path_factory):
    ratings = {**dict.fromkeys(GEOMETRY, 2), **dict.fromkeys(EVERYDAY, 5), **dict.fromkeys(FLIGHT, 6.5)}
    path = tmp_path_factory.mktemp("norms") / "norms.csv"
    path.write_text("word,concreteness\n" + "".join(f"{word},{rating}\n" for word, rating in ratings.items()))
    return path


@pytest.fixture(scope="session")
def address(served, norms_file):
    """Of a real `wordrift serve`, which must log nothing, least of all a traceback."""
    command = [sys.executable, "-m", "wordrift", "serve", served.path, "--port", "0", "--norms", norms_file]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server, ThreadPoolExecutor(1) as reader:
        try:
            announced = server.stderr.readline()
            log = reader.submit(server.stderr.read)
            assert announced.startswith("Serving"), announced + log.result(60)
            yield re.search(r"http://127\.0\.0\.1:\d+/", announced)[0]
        finally:
            server.terminate()
        assert "Traceback" not in log.result(60), log.result()


@pytest.fixture
def api(address, served):
    with httpx.Client(base_url=f"{address}api", timeout=120, trust_env=False) as client:
        yield client
    (served.path / "edits.json").unlink(missing_ok=True)
