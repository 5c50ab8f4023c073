import re
import shlex
from pathlib import Path

from click.testing import CliRunner

from wordrift.cli import cli

TUTORIAL = (Path(__file__).parents[2] / "docs" / "tutorial.md").read_text()


def shorten(folder):
    for file in folder.iterdir():
        sentences = re.split(r"(?<=\.)\s+", file.read_text(encoding="utf-8"))
        file.write_text(" ".join([sentences[0], *[s for s in sentences if "energy" in s][:3]]), encoding="utf-8")


def test_the_tutorial_runs_from_corpus_to_figure(tiny_model, tmp_path, monkeypatch):
    """With the tiny model, on a few sentences of each address."""
    monkeypatch.chdir(tmp_path)
    for language, code in re.findall(r"```(sh|python)\n(.*?)```", TUTORIAL, re.DOTALL):
        if language == "python":
            exec(code, {})
            continue
        for program, command, *arguments in (shlex.split(line, comments=True) for line in code.splitlines()):
            assert program == "wordrift"
            if command == "index":
                shorten(tmp_path / arguments[0])
                arguments += ["--model", str(tiny_model)]
            if command == "serve":  # it would never return
                cli.commands[command].make_context(command, arguments)
                continue
            done = CliRunner().invoke(cli, [command, *arguments], catch_exceptions=False)
            assert done.exit_code == 0, done.output
    assert (tmp_path / "energy.pdf").read_bytes().startswith(b"%PDF")
    assert "vigour" in (tmp_path / "energy.html").read_text(encoding="utf-8")
