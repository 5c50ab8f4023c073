"""Many clients against `wordrift serve` during appends, compared with one client on the idle service.

    python benchmarks/load.py INDEX WORD... [--clients 16] [--seconds 60]

It works on a copy of the index and on loopback. It exits with 1 on an error, on a mixed answer, or if the 95th
percentile of drift grows by more than `fair_slowdown`.
"""

import argparse
import http.client
import json
import os
import random
import re
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np

import wordrift

WORDRIFT = [sys.executable, "-m", "wordrift"]
MOST_WORKERS = 8  # in the drift lane
Question = tuple[str, str, int]  # its name, the word, and the seed


class Reply(NamedTuple):
    question: Question
    seconds: float
    status: int
    body: bytes


@contextmanager
def served(index: Path, *options: str) -> Iterator[int]:
    with subprocess.Popen(
        [*WORDRIFT, "serve", index, "--port", "0", *options], stderr=subprocess.PIPE, text=True
    ) as server:
        try:
            line = server.stderr.readline()
            if not (match := re.search(r"127\.0\.0\.1:(\d+)", line)):
                sys.exit(line)
            ThreadPoolExecutor(1).submit(shutil.copyfileobj, server.stderr, sys.stderr)
            yield int(match[1])
        finally:
            server.terminate()


def questions_on(words: list[str], seed: int) -> list[Question]:
    return [(name, word, seed) for word in words for name in ("drift", "drift", "frequency", "usages")]


def client(port: int, questions: list[Question], is_over: Callable[[], bool], number: int = 0) -> list[Reply]:
    """Go round the questions in an order of its own, without a pause and at least once."""
    order, replies = random.Random(number).sample(questions, len(questions)), []
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        while len(replies) < len(order) or not is_over():
            name, word, seed = question = order[len(replies) % len(order)]
            query, start = {"word": word, "seed": seed} | ({"limit": 50} if name == "usages" else {}), time.monotonic()
            try:
                connection.request("GET", f"/api/{name}?{urlencode(query)}")
                response = connection.getresponse()
                status, body = response.status, response.read()
            except (OSError, http.client.HTTPException) as error:
                connection.close()
                status, body = 0, repr(error).encode()
            replies.append(Reply(question, time.monotonic() - start, status, body))
    return replies


def keep_appending(index: Path, words: list[str], sentences: int, until: float) -> list[Path]:
    """Append variants of the words' own sentences, so that their answers change. Returns a copy of each version."""
    with wordrift.open(index) as opened:
        usages = [usage for word in words for usage in opened.usages(word, limit=5000)]
    versions = [shutil.copytree(index, index.with_name("version-0"), copy_function=os.link)]
    while time.monotonic() < until:
        batch, number = index.with_name("batch.jsonl"), len(versions)
        with batch.open("w") as file:
            for place, usage in enumerate(random.Random(number).choices(usages, k=sentences)):
                text = f"In the year {place}, {usage.sentence}"
                print(json.dumps({"id": f"load-{number}-{place}", "year": usage.year, "text": text}), file=file)
        done = subprocess.run([*WORDRIFT, "index", batch, "--out", index, "--append"], capture_output=True, text=True)
        if done.returncode:
            sys.exit(done.stderr)
        versions.append(shutil.copytree(index, index.with_name(f"version-{number}"), copy_function=os.link))
    return versions


@cache
def true_answer(index: wordrift.Index, question: Question) -> Any:
    name, word, seed = question
    ask = {"drift": index.drifts, "frequency": index.frequency, "usages": partial(index.usages, limit=50)}[name]
    return ask(word, seed=seed).to_json()


def check_versions(clients: list[list[Reply]], versions: list[wordrift.Index]) -> tuple[int, int]:
    """How many answers fit no version, or an older one than their client had seen; and how many versions were seen."""
    mixed, seen = 0, set()
    for replies in clients:
        reached = 0
        for reply in (reply for reply in replies if reply.status == 200):
            answer = json.loads(reply.body)
            fits = (n for n in range(reached, len(versions)) if true_answer(versions[n], reply.question) == answer)
            if (fit := next(fits, None)) is None:
                mixed += 1
            else:
                reached = fit
            seen.add(reached)
    return mixed, len(seen)


def fair_slowdown(clients: int) -> float:
    """The most that sharing the processor explains, if requests take turns.

    No client pauses, so a request waits for at most one of each other client's. The appends, and the clients
    themselves, take up to half of the cores.
    """
    return max(2.0, clients / min(MOST_WORKERS, (os.cpu_count() or 1) / 2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("index", type=Path, help="one whose documents have years, not labels")
    parser.add_argument("words", nargs="+")
    parser.add_argument("--clients", type=int, default=16, choices=range(1, 65), metavar="N")
    parser.add_argument("--seconds", type=int, default=60, choices=range(1, 601), metavar="N")
    parser.add_argument("--sentences", type=int, default=150, help="in each append")
    parser.add_argument("--same", action="store_true", help="one seed for all, so that clients can share answers")
    asked = parser.parse_args()
    questions = questions_on(asked.words, 0)
    own = [questions if asked.same else questions_on(asked.words, seed) for seed in range(asked.clients)]

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(asked.clients) as pool:
        index = shutil.copytree(asked.index, Path(scratch) / "served.idx")
        with served(index) as port:
            list(pool.map(lambda each: client(port, each[:1], lambda: True), own))  # starts every worker
            client(port, questions, lambda: True)
            until, stop = time.monotonic() + asked.seconds / 6, threading.Event()
            # The crowd's own questions: a few that are asked over and over cost less, since the service remembers.
            alone = client(port, [question for each in own for question in each], lambda: time.monotonic() > until)
            running = [pool.submit(client, port, each, stop.is_set, number) for number, each in enumerate(own)]
            try:
                versions = keep_appending(index, asked.words, asked.sentences, time.monotonic() + asked.seconds)
                time.sleep(1)  # so that the last version is asked too
            finally:
                stop.set()
            clients = [future.result() for future in running]
        mixed, seen = check_versions(clients, list(map(wordrift.open, versions)))

    crowd = [reply for replies in clients for reply in replies]
    errors = [reply for reply in alone + crowd if reply.status != 200]
    one, many = ([1000 * each.seconds for each in replies if each.question[0] == "drift"] for replies in (alone, crowd))
    for label, times in (("1 client", one), (f"{asked.clients} clients", many)):
        median, high = np.percentile(times, [50, 95])
        print(f"drift, {label}: {len(times):,} requests, median {median:.0f} ms, 95th percentile {high:.0f} ms")
    ratio, of_tails = np.percentile(many, 95) / np.percentile(one, [50, 95])
    print(f"95th percentile under load: {ratio:.1f}x one client's median, {of_tails:.1f}x its 95th percentile")
    print(f"The bound is {fair_slowdown(asked.clients):.0f}x its 95th percentile")
    print(f"{len(crowd):,} requests during {len(versions) - 1} appends saw {seen} versions")
    print(f"{len(errors)} errors, {mixed} mixed answers", *(reply.body.decode() for reply in errors[:3]), sep="\n")
    sys.exit(bool(errors or mixed or seen < 2 or of_tails > fair_slowdown(asked.clients)))


if __name__ == "__main__":
    main()
