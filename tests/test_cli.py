import csv
import io
import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from click.testing import CliRunner
from samples import speeches

from wordrift.cli import cli

ROOT = Path(__file__).parents[1]


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


def loaded_by(code):
    probe = f"import sys\ntry:\n    {code}\nexcept SystemExit as e:\n    assert not e.code\nprint(*sys.modules)"
    return set(subprocess.run([sys.executable, "-c", probe], capture_output=True, text=True, check=True).stdout.split())


def test_index_then_ask(tiny_model, tmp_path):
    corpus, out = tmp_path / "corpus.jsonl", tmp_path / "it's an.idx"
    corpus.write_text("".join(json.dumps(d) + "\n" for d in [*speeches(8), {"id": "x", "text": "Undated."}]))
    dry = json.loads(run("index", corpus, "--dry-run", "--model", tiny_model, "--format", "json").stdout)
    indexed = run("index", corpus, "--out", out, "--model", tiny_model)
    assert "8 documents" in indexed.stdout and "line 9" in indexed.stdout and "of disk" in indexed.stderr
    info = json.loads(run("info", out, "--format", "json").stdout)
    assert info["periods"] == dry["info"]["periods"] and dry["plan"]["documents"] == info["documents"] == 8
    assert "the [plane]" in run("usages", out, "plane").stdout
    assert run("sql", out, "SELECT count(*) AS n FROM documents").stdout.split() == ["n", "8"]


@pytest.mark.parametrize(
    ("arguments", "keys"),
    [
        (["info"], "documents occurrences"),
        (["usages", "plane"], "form year document sentence start end"),
        (["search", "plane"], "form year document sentence start end similarity"),
        (["drift", "plane", "river"], "word score p n null_score"),
        (["drift", "plane"], "word score p n null_score"),
        (["rank", "--top", "3"], "word score q"),
        (["clusters", "plane"], "word clusters"),
        (["examples", "plane"], "sentence cluster"),
        (["outliers", "plane"], "sentence similarity"),
        (["frequency", "plane"], "period usages per_million"),
        (["map", "plane"], "x y usage"),
        (["words", "pl"], "word usages"),
    ],
)
def test_every_format_of_every_question(index, arguments, keys):
    table, as_json, as_csv = (
        run(arguments[0], index.path, *arguments[1:], "--format", form) for form in ("table", "json", "csv")
    )
    answer = json.loads(as_json.stdout)
    assert isinstance(answer, dict) == (arguments[0] in ("info", "clusters"))
    assert set(keys.split()) <= set(answer if isinstance(answer, dict) else answer[0])
    assert len(table.stdout.splitlines()) > 1 and list(csv.DictReader(io.StringIO(as_csv.stdout)))


def test_errors_are_one_message(index, tmp_path):
    for arguments, message in (
        (["drift", index.path, "plain"], 'Did you mean "plane"'),
        (["info", tmp_path], "no index"),
        (["index", tmp_path / "none.csv", "--out", tmp_path / "i", "--model", index.info().model], "none.csv"),
    ):
        failed = run(*arguments)
        assert failed.exit_code == 1 and message in failed.stderr and not failed.stdout


def test_corpus_text_stays_text(quick_build, tmp_path):
    index = quick_build([{"id": "@a", "year": 1900, "text": "=SUM(A1) \x1b]0;x\x07 plane [bold]"}], tmp_path / "i")
    shown = run("usages", index.path, "plane").stdout
    assert "\x07" not in shown and "\x1b" not in shown and "[bold]" in shown
    (row,) = csv.DictReader(io.StringIO(run("usages", index.path, "plane", "--format", "csv").stdout))
    assert row["sentence"].startswith("'=SUM") and row["document"] == "'@a"


def test_each_process_loads_only_what_it_needs(index):
    def command(*arguments):
        return loaded_by(f"import wordrift.cli as c; c.cli({list(map(str, arguments))})")

    assert not {"numpy", "torch", "faiss"} & command("--help")
    assert not {"torch", "sklearn", "pandas", "numba"} & command("drift", index.path, "plane")
    assert "torch" not in (searching := command("search", index.path, "the [plane] landed")) and "faiss" in searching
    assert "faiss" not in loaded_by("import wordrift.indexer.shard, wordrift.encoder.encoder")


def test_every_command_has_help_and_docs():
    docs = "".join(path.read_text() for path in (ROOT / "docs").glob("*.md"))
    for name, command in cli.commands.items():
        assert command.help and re.search(rf"(wordrift |`){name}\b", docs), name
        for option in command.params:
            if option.param_type_name == "option":
                assert option.help and option.opts[0] in docs, f"{name} {option.opts[0]}"
