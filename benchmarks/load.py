"""Many clients against `wordrift serve` during appends, compared with one client on the idle service.

    python benchmarks/load.py INDEX WORD... [--clients 16] [--seconds 60]

It works on a copy of the index and on loopback, and exits with 1 on an error, a mixed answer or a ratio of 20 or more.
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
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlencode

import numpy as np

import wordrift

WORDRIFT = [sys.executable, "-m", "wordrift"]
MOST_RATIO = 20
Question = tuple[str, str]  # its name, and the word


class Reply(NamedTuple):
    question: Question
    seconds: float
    status: int
    body: bytes


@contextmanager
def served(index: Path) -> Iterator[int]:
    with subprocess.Popen([*WORDRIFT, "serve", index, "--port", "0"], stderr=subprocess.PIPE, text=True) as server:
        try:
            line = server.stderr.readline()
            if not (match := re.search(r"127\.0\.0\.1:(\d+)", line)):
                sys.exit(line)
            ThreadPoolExecutor(1).submit(shutil.copyfileobj, server.stderr, sys.stderr)
            yield int(match[1])
        finally:
            server.terminate()


def client(port: int, questions: list[Question], until: float, seed: int, least: int = 0) -> list[Reply]:
    """Ask without a pause, going through the questions in an order of its own."""
    order, replies = random.Random(seed).sample(questions, len(questions)), []
    with closing(http.client.HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
        while time.monotonic() < until or len(replies) < least:
            name, word = question = order[len(replies) % len(order)]
            query, start = {"word": word} | ({"limit": 50} if name == "usages" else {}), time.monotonic()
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


def true_answers(version: Path, questions: set[Question]) -> dict[Question, Any]:
    with wordrift.open(version) as index:
        ask = {"drift": index.drifts, "frequency": index.frequency, "usages": lambda word: index.usages(word, limit=50)}
        return {(name, word): ask[name](word).to_json() for name, word in questions}


def check_versions(clients: list[list[Reply]], truths: list[dict[Question, Any]]) -> tuple[int, int]:
    """How many answers fit no version, or an older one than their client had seen; and how many versions were seen."""
    mixed, seen = 0, set()
    for replies in clients:
        reached = 0
        for reply in (reply for reply in replies if reply.status == 200):
            answer = json.loads(reply.body)
            fits = [number for number in range(reached, len(truths)) if truths[number][reply.question] == answer]
            mixed, reached = mixed + (not fits), fits[0] if fits else reached
            seen.add(reached)
    return mixed, len(seen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("words", nargs="+")
    parser.add_argument("--clients", type=int, default=16, choices=range(1, 65), metavar="N")
    parser.add_argument("--seconds", type=int, default=60, choices=range(1, 601), metavar="N")
    parser.add_argument("--sentences", type=int, default=150, help="in each append")
    asked = parser.parse_args()
    questions = [(name, word) for word in asked.words for name in ("drift", "drift", "frequency", "usages")]

    with tempfile.TemporaryDirectory() as scratch, ThreadPoolExecutor(asked.clients) as pool:
        index = shutil.copytree(asked.index, Path(scratch) / "served.idx")
        with served(index) as port:
            client(port, questions, 0, 0, len(questions))  # starts a worker
            alone = client(port, questions, time.monotonic() + asked.seconds / 6, 0, len(questions))
            until = time.monotonic() + asked.seconds
            running = [pool.submit(client, port, questions, until, seed) for seed in range(asked.clients)]
            versions = keep_appending(index, asked.words, asked.sentences, until)
            clients = [future.result() for future in running]
        mixed, seen = check_versions(clients, [true_answers(version, set(questions)) for version in versions])

    crowd = [reply for replies in clients for reply in replies]
    errors = [reply for reply in alone + crowd if reply.status != 200]
    one, many = ([reply for reply in replies if reply.question[0] == "drift"] for replies in (alone, crowd))
    usual = {word: np.median([reply.seconds for reply in one if reply.question[1] == word]) for word in asked.words}
    ratio = np.percentile([reply.seconds / usual[reply.question[1]] for reply in many], 95)
    for label, replies in (("1 client", one), (f"{asked.clients} clients", many)):
        median, high = np.percentile([1000 * reply.seconds for reply in replies], [50, 95])
        print(f"drift, {label}: {len(replies):,} requests, median {median:.0f} ms, 95th percentile {high:.0f} ms")
    print(f"95th percentile under load, over the word's median with one client: {ratio:.1f}x")
    print(f"{len(crowd):,} requests during {len(versions) - 1} appends saw {seen} versions")
    print(f"{len(errors)} errors, {mixed} mixed answers", *(reply.body.decode() for reply in errors[:3]), sep="\n")
    sys.exit(bool(errors or mixed or ratio >= MOST_RATIO))


if __name__ == "__main__":
    main()
