"""Collocates, trends and concordances through the three interfaces, beside DuckDB doing the same.

python benchmarks/everyday.py INDEX... [--cpu] [--repeats 3]     `scale.py FOLDER --fill N` makes a synthetic index.

DuckDB gets every help: a warm connection, and tables in memory with each word's place and each decade's counts.
Making those is timed as its first use. For trends it only counts, and for the vectors' questions it has nothing.
"""

import argparse
import http.client
import os
import resource
import statistics
import tempfile
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from urllib.parse import urlencode

import duckdb
import numpy as np
from harness import WORDRIFT, header, ms, quietly, row
from load import served

import wordrift
from wordrift.query.tags import has_tags

SEGMENT = """
SELECT n.id AS word, (({number}::BIGINT << 32) + u.sentence) AS sentence, hash(d.id) AS document,
       d.decade::SMALLINT AS decade, d.first_day AS day,
       (row_number() OVER (PARTITION BY u.sentence ORDER BY u.start))::SMALLINT AS place
FROM s{number}.usages u JOIN s{number}.forms f ON f.rowid = u.form JOIN names n ON n.name = f.word
JOIN s{number}.sentences s ON s.rowid = u.sentence JOIN s{number}.documents d ON d.rowid = s.part
ORDER BY sentence, place
"""
NODE = "(SELECT id FROM names WHERE name = $word)"
COLLOCATES = f"""
SELECT name, decade, 14 + log2(2 * together / (own.n + node.n)) AS score
FROM (SELECT near.word, near.decade, count(*) AS together FROM words node JOIN words near USING (sentence)
      WHERE node.word = {NODE} AND near.word != node.word AND abs(near.place - node.place) <= 5
      GROUP BY ALL HAVING together >= 3) pairs
JOIN counts own USING (word, decade) JOIN (FROM counts WHERE word = {NODE}) node USING (decade)
JOIN names ON id = pairs.word
QUALIFY row_number() OVER (PARTITION BY decade ORDER BY score DESC) <= 10
"""
SORTED = f"""
SELECT text FROM (
    SELECT node.sentence, name FROM words node
    JOIN words near ON near.sentence = node.sentence AND near.place = node.place - 1 JOIN names ON id = near.word
    WHERE node.word = {NODE} ORDER BY name, node.day LIMIT 100) hits
JOIN texts USING (sentence) ORDER BY name
"""
FREQUENCY = f"SELECT decade, count(*) FROM words WHERE word = {NODE} GROUP BY decade"
TRENDS = """
SELECT word, sum(n), count(*), sum(n * n), sum(n * length), min(day), max(day)
FROM (SELECT word, document, count(*) AS n FROM words GROUP BY ALL) JOIN lengths USING (document)
GROUP BY word HAVING sum(n) >= 5
"""


def cpu_seconds():
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def timed(clock, repeats, action):
    times = []
    for _ in range(repeats):
        start = clock()
        action()
        times.append(clock() - start)
    return statistics.median(times)


def prepare(database, path):
    files = sorted(path.glob("segments/*/tables.duckdb"))
    for number, file in enumerate(files):
        database.execute(f"ATTACH '{file}' AS s{number} (READ_ONLY)")

    def every(select):
        return " UNION ALL ".join(select.format(number=number) for number in range(len(files)))

    names = f"SELECT DISTINCT word FROM ({every('SELECT word FROM s{number}.forms')})"
    database.execute(f"CREATE TABLE names AS SELECT word AS name, (row_number() OVER ())::INTEGER AS id FROM ({names})")
    for number in range(len(files)):
        database.execute(
            f"{'INSERT INTO words' if number else 'CREATE TABLE words AS'} {SEGMENT.format(number=number)}"
        )
    texts = every("SELECT ({number}::BIGINT << 32) + rowid AS sentence, text FROM s{number}.sentences")
    database.execute(f"CREATE VIEW texts AS {texts}")
    database.execute("CREATE TABLE counts AS SELECT word, decade, count(*) AS n FROM words GROUP BY ALL")
    database.execute("CREATE TABLE lengths AS SELECT document, day, count(*) AS length FROM words GROUP BY ALL")


def fetch(connection, name, parameters):
    connection.request("GET", f"/api/{name}?{urlencode(parameters)}")
    response = connection.getresponse()
    body = response.read()
    assert response.status == 200, body


def report(path, clock, repeats):
    index, database = wordrift.open(path), duckdb.connect()
    database.execute("SET enable_progress_bar = false")
    vocabulary, rows = index.scope().vocabulary, index.scope().snapshot.rows
    words = [vocabulary.words[np.abs(vocabulary.counts - count).argmin()] for count in (400, rows // 2000, rows)]
    print(f"\n{rows:,} occurrences. Milliseconds for", " / ".join(f"{w} ({vocabulary.count(w):,})" for w in words))
    header("question", "command line", "Python", "HTTP", "DuckDB", "DuckDB over Python")
    once, often = partial(timed, clock, 1), partial(timed, clock, repeats)

    def show(title, *columns):
        ratios = [f"{theirs / ours:,.1f}" for ours, theirs in zip(columns[1], columns[3], strict=False)]
        row(title, *(" / ".join(map(ms, column)) for column in columns), " / ".join(ratios))

    def in_sql(query, *word):
        return database.execute(query, dict(zip(["word"], word, strict=False))).fetchall()

    show("first use", [], [once(lambda: index.collocates(words[0]))], [], [once(partial(prepare, database, path))])
    index.trends(limit=0)  # the words' mean vectors, which clusters' labels share
    seeds = iter(range(1, 100))  # a new seed is a new question to the cache
    cases = [
        ("collocates", "collocates", "word", {}, COLLOCATES),
        ("usages, by left neighbour", "usages", "word", {"sort": "left", "context": 1, "limit": 100}, SORTED),
        ("frequency", "frequency", "word", {}, FREQUENCY),
        ("substitutes --over-time", "substitutes", "query", {"over_time": True}, None),
        ("substitutes --versus", "substitutes", "query", {"versus": words[1]}, None),
        *[("frequency --pos", "frequency", "word", {"pos": "NOUN"}, None)] * has_tags(index.scope().snapshot),
    ]
    with served(path) as port:

        def measure(name, parameter, word, options, measured=often):
            """Over HTTP it is always the time on the clock."""

            def command(own):
                flags = (f"--{key.replace('_', '-')}" + f"={value}" * (value is not True) for key, value in own.items())
                quietly(WORDRIFT, name, path, *given, *flags, "--format=json")

            def over_http(own):
                with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
                    fetch(connection, name, own | ({parameter: word} if word else {}))

            given = [word] if word else []
            getattr(index, name)(*given, **options())
            over_http(options())
            return (
                once(lambda: command(options())),
                measured(lambda: getattr(index, name)(*given, **options())),
                timed(time.perf_counter, measured.args[1], lambda: over_http(options())),
            )

        for title, name, parameter, options, query in cases:
            ours = zip(*(measure(name, parameter, word, options.copy) for word in words), strict=True)
            show(title, *ours, [often(partial(in_sql, query, word)) for word in words] if query else [])
        counting = [often(partial(in_sql, TRENDS))]
        show("trends", *zip(measure("trends", None, None, lambda: {"limit": 100, "seed": next(seeds)}, once)), counting)
        show("trends, again", *zip(measure("trends", None, None, lambda: {"limit": 100})), counting)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("indexes", nargs="+", type=Path)
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine; HTTP stays on the clock")
    parser.add_argument("--repeats", type=int, default=3)
    asked = parser.parse_args()
    for path in asked.indexes:
        with tempfile.TemporaryDirectory() as os.environ["WORDRIFT_CACHE"]:
            report(path, cpu_seconds if asked.cpu else time.perf_counter, asked.repeats)


if __name__ == "__main__":
    main()
