"""Reports, exports, edits and upkeep, each beside the least that the job could cost.

python benchmarks/chores.py INDEX...     It works on copies.
"""

import hashlib
import http.client
import json
import os
import shutil
import sys
import tempfile
from contextlib import ExitStack, closing
from functools import partial
from itertools import count
from pathlib import Path

import duckdb
from harness import WORDRIFT, header, ms, quietly, row, seconds
from load import served
from questions import fetch, words_of

import wordrift
from wordrift.present import charts, exports, report
from wordrift.store.outputs import Outputs

SQL = "SELECT decade, count(*) FROM occurrences WHERE word = '{}' GROUP BY 1"


def command(*arguments, repeats=3):
    return seconds(partial(quietly, WORDRIFT, *arguments), repeats)


def warm(action):
    action()
    return seconds(action, 3)


def post(connection, name, body):
    connection.request("POST", f"/api/{name}", json.dumps(body), {"Content-Type": "application/json"})
    response = connection.getresponse()
    answer = response.read()
    assert response.status < 300, answer


def outputs(index, port, out):
    words, database = words_of(index).values(), index.scope().snapshot.segments[0].folder / "tables.duckdb"

    def over_http(name, body=None, **parameters):
        with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
            return warm(partial(post, connection, name, body) if body else partial(fetch, connection, name, parameters))

    def plain_sql(word):
        with duckdb.connect(database, read_only=True) as connection:
            connection.sql(SQL.format(word)).fetchall()

    def edit(name, *arguments, **body):
        method = getattr(index, name.replace("-", "_"))
        return command(name, index.path, *arguments), warm(partial(method, *arguments)), over_http(name, body), None

    def name_after_looking(word):
        """The command has just changed the clusters, and an edit of an older view would be refused."""
        index.name_cluster(word, 1, "first", revision=index.clusters(word).revision)

    cases = {
        "drift --plot": lambda word: (
            command("drift", index.path, word, "--plot", out / "a.svg"),
            warm(lambda: charts.svg(index.drift(word))),
            over_http("figures/drift", word=word),
            warm(partial(index.drift, word)),
        ),
        "report": lambda word: (
            command("report", index.path, word, "--out", out / "a.html"),
            warm(partial(report.report_html, index, [word])),
            None,
            warm(lambda: (index.drift(word), index.clusters(word), index.usage_map(word))),
        ),
        "usages as CSV (HTTP: 10,000 at most)": lambda word: (
            command("usages", index.path, word, "--format", "csv"),
            None,
            over_http("usages", word=word, format="csv", limit=10_000),
            warm(partial(index.usages, word)),
        ),
        "export-wug": lambda word: (
            command("export-wug", index.path, word, "--out", out),
            warm(lambda: exports.save_wug({word: index.usages(word)}, out, Outputs())),
            None,
            warm(partial(index.usages, word)),
        ),
        "export-vectors": lambda word: (
            command("export-vectors", index.path, word, "--out", out / "a.npy"),
            warm(lambda: exports.save_vectors(index.vectors(word), index.usages(word), out / "a.npy", Outputs())),
            None,
            warm(lambda: (index.vectors(word), index.usages(word))),
        ),
        "sql": lambda word: (
            command("sql", index.path, SQL.format(word)),
            warm(partial(index.sql, SQL.format(word))),
            None,
            warm(partial(plain_sql, word)),
        ),
        "name-cluster": lambda word: (
            command("name-cluster", index.path, word, 1, "first"),
            warm(lambda: name_after_looking(word)),
            over_http("name-cluster", {"word": word, "cluster": 1, "name": "first"}),
            warm(partial(index.clusters, word)),
        ),
        "reset-clusters": lambda word: edit("reset-clusters", word, word=word),
        "exclude": lambda word: edit("exclude", usage := index.usages(word, limit=1)[0].id, usages=[usage]),
    }
    print(f"\n{index.info().occurrences:,} occurrences. Milliseconds for {' / '.join(words)}:")
    header("job", "command line", "Python", "HTTP", "its questions alone")
    for name, times in cases.items():
        columns = zip(*map(times, words), strict=True)
        row(name, *("" if None in column else " / ".join(map(ms, column)) for column in columns))


def upkeep(path, scratch):
    """The limits are hashing every file, and a synced copy of the folder."""
    names = map(str, count())

    def hash_all():
        for file in filter(Path.is_file, path.rglob("*")):
            with file.open("rb") as opened:
                hashlib.file_digest(opened, "sha256")

    def copy():
        copied = shutil.copytree(path, scratch / next(names))
        os.sync()
        return copied

    one, other = copy(), copy()
    document = wordrift.open(path).sql("SELECT min(id) AS id FROM documents")[0]["id"]
    (extra := scratch / "extra.jsonl").write_text(json.dumps({"id": "extra", "year": 2000, "text": "One more plane."}))
    hashing, copying = seconds(hash_all, 3), seconds(copy)
    header("job", "command line", "Python", "limit")
    row("verify", ms(command("verify", path)), ms(warm(partial(wordrift.verify, path))), f"{ms(hashing)}, hashing")
    for name, flags, call, limit in (
        (
            "index --append",
            ("index", extra, "--append", "--out", one),
            partial(wordrift.build, extra, other, append=True, progress=False),
            "",
        ),
        ("compact", ("compact", one), partial(wordrift.compact, other), f"{ms(copying)}, a copy"),
        ("remove", ("remove", one, document), partial(wordrift.remove, other, document), f"{ms(copying)}, a copy"),
    ):
        row(name, ms(command(*flags, repeats=1)), ms(seconds(call)), limit)


def main():
    for path in map(Path, sys.argv[1:]):
        with tempfile.TemporaryDirectory() as scratch, ExitStack() as stack:
            own = shutil.copytree(path, Path(scratch) / "index")
            ports = []
            start = seconds(lambda own=own, ports=ports, stack=stack: ports.append(stack.enter_context(served(own))))
            outputs(stack.enter_context(wordrift.open(own)), ports[0], Path(scratch))
            upkeep(path, Path(scratch))
            row("serve, until it listens", ms(start), "", "")


if __name__ == "__main__":
    main()
