"""Collocates, trends and concordances through the three interfaces, beside DuckDB doing the same.

python benchmarks/everyday.py INDEX TABLES [--only collocates,trends] [--cpu] [--repeats 3]

`scale.py FOLDER --fill N` makes a synthetic index. TABLES is a DuckDB file, which is made if it is missing.

DuckDB gets every help: tables with each word's place and each decade's counts. It is timed warm, to stand beside Python
and HTTP, and as a new Python process, to stand beside the command line. For trends it does a simpler test by document,
and names no forerunners. For the questions about vectors it has no counterpart.
"""

import argparse
import http.client
import os
import resource
import statistics
import sys
import tempfile
import time
from contextlib import closing
from functools import partial
from itertools import count
from pathlib import Path
from urllib.parse import urlencode

import duckdb
import numpy as np
from harness import WORDRIFT, header, ms, quietly, row
from load import served

import wordrift
from wordrift.query.grammar.tags import has_tags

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
WITH corpus AS (SELECT sum(length) AS size, sum(length * length) AS squares FROM lengths),
scatter AS (
    SELECT word, sum(n) AS total, count(*) AS documents, sum(n * n) AS own, sum(n * length) AS mixed,
           min(day) AS first, max(day) AS last
    FROM (SELECT word, document, count(*) AS n FROM words GROUP BY ALL) JOIN lengths USING (document)
    GROUP BY word HAVING total >= 5),
cuts AS (SELECT decade, sum(sum(n)) OVER (ORDER BY decade DESC) / sum(sum(n)) OVER () AS share FROM counts GROUP BY 1),
tested AS (
    SELECT word, decade, documents, first, last, total, total / size AS rate, abs(later - share * total)
           / sqrt(share * (1 - share) * (own - 2 * rate * mixed + rate * rate * squares)) AS z
    FROM (SELECT word, decade, sum(n) OVER (PARTITION BY word ORDER BY decade DESC) AS later FROM counts)
    JOIN scatter USING (word) JOIN cuts USING (decade), corpus WHERE share < 1)
SELECT name, documents, first, last, total, max(z) AS best, arg_max(decade, z)
FROM tested JOIN names ON id = word GROUP BY ALL ORDER BY best DESC LIMIT 100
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
    database.execute(f"CREATE TABLE texts AS {texts}")
    database.execute("CREATE TABLE counts AS SELECT word, decade, count(*) AS n FROM words GROUP BY ALL")
    database.execute("CREATE TABLE lengths AS SELECT document, day, count(*) AS length FROM words GROUP BY ALL")


def fetch(connection, name, parameters):
    connection.request("GET", f"/api/{name}?{urlencode(parameters)}")
    response = connection.getresponse()
    body = response.read()
    assert response.status == 200, body


def report(path, tables, chosen, clock, repeats):
    index, once, often = wordrift.open(path), partial(timed, clock, 1), partial(timed, clock, repeats)
    vocabulary, rows = index.scope().vocabulary, index.scope().snapshot.rows
    words = [vocabulary.words[np.abs(vocabulary.counts - size).argmin()] for size in (400, rows // 2000, rows)]
    print(f"{rows:,} occurrences. Milliseconds for", " / ".join(f"{w} ({vocabulary.count(w):,})" for w in words))
    print(f"First use, which puts the words in reading order: {ms(once(lambda: index.collocates(words[0])))}")
    database = duckdb.connect(tables, read_only=True)
    database.execute("SET enable_progress_bar = false")

    def in_duckdb(query, word):
        parameters = {"word": word} if word else {}
        database.execute(query, parameters).fetchall()
        script = f"import duckdb; duckdb.connect({str(tables)!r}, True).execute({query!r}, {parameters!r}).fetchall()"
        process = once(partial(quietly, sys.executable, "-c", script))
        return process, often(lambda: database.execute(query, parameters).fetchall())

    def in_wordrift(port, name, word, options):
        """Over HTTP it is always the time on the clock."""

        def command():
            pairs = options().items()
            flags = (f"--{key.replace('_', '-')}" + f"={value}" * (value is not True) for key, value in pairs)
            quietly(WORDRIFT, name, path, *given, *flags, "--format=json")

        def over_http():
            named = {"query" if name == "substitutes" else "word": word} if word else {}
            with closing(http.client.HTTPConnection("127.0.0.1", port)) as connection:
                fetch(connection, name, options() | named)

        given = [word] if word else []
        getattr(index, name)(*given, **options())
        over_http()
        in_python = often(lambda: getattr(index, name)(*given, **options()))
        return once(command), in_python, timed(time.perf_counter, repeats, over_http)

    seeds = count()  # a new seed is a new question to the cache
    cases = [
        ("collocates", dict, COLLOCATES),
        ("usages --sort left --context 1", lambda: {"sort": "left", "context": 1, "limit": 100}, SORTED),
        ("frequency", dict, FREQUENCY),
        *[("frequency --pos", lambda: {"pos": "NOUN"}, None)] * has_tags(index.scope().snapshot),
        ("substitutes --over-time", lambda: {"over_time": True}, None),
        ("substitutes --versus", lambda: {"versus": words[1]}, None),
        ("trends", lambda: {"limit": 100, "seed": next(seeds)}, TRENDS),
        ("trends asked again", lambda: {"limit": 100}, None),
    ]
    header("question", "command line", "Python", "HTTP", "DuckDB, new process", "DuckDB, warm")
    with served(path) as port:
        for title, options, query in cases:
            if (name := title.split()[0]) in chosen:
                subjects = [None] if name == "trends" else words
                ours = zip(*(in_wordrift(port, name, word, options) for word in subjects), strict=True)
                theirs = zip(*(in_duckdb(query, word) for word in subjects), strict=True) if query else [[], []]
                row(title, *(" / ".join(map(ms, column)) for column in (*ours, *theirs)))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("tables", type=Path)
    parser.add_argument("--only", default="collocates,usages,frequency,substitutes,trends")
    parser.add_argument("--cpu", action="store_true", help="CPU time, for a busy machine; HTTP stays on the clock")
    parser.add_argument("--repeats", type=int, default=3)
    asked = parser.parse_args()
    clock = cpu_seconds if asked.cpu else time.perf_counter
    if not asked.tables.exists():
        with duckdb.connect(asked.tables) as database:
            database.execute("SET enable_progress_bar = false")
            print(f"DuckDB made its tables in {ms(timed(clock, 1, partial(prepare, database, asked.index)))} ms.")
    with tempfile.TemporaryDirectory() as os.environ["WORDRIFT_CACHE"]:
        report(asked.index, asked.tables, asked.only.split(","), clock, asked.repeats)


if __name__ == "__main__":
    main()
