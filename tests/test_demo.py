import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import wordrift
from wordrift import demo
from wordrift.cli import cli

pytestmark = pytest.mark.real_model
README = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")


def run(*arguments):
    done = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """The demo, on the few sentences of each address that hold the words which it shows."""
    whole = demo.addresses

    def sliced(eras):
        for address in whole(eras):
            sentences = re.split(r"(?<=\.)\s+", address["text"])
            kept = [[s for s in sentences if re.search(rf"\b{word}\b", s)][:2] for word in ("energy", "post", "oil")]
            yield address | {"text": " ".join(sentence for group in kept for sentence in group) or sentences[0]}

    folder = tmp_path_factory.mktemp("demo")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(demo, "addresses", sliced)
        assert "$ wordrift clusters" in run("demo", "--out", str(folder / "demo.idx"))
    return folder


def test_the_fast_encoder_tells_vigour_from_fuel(folder):
    with wordrift.open(folder / "demo.idx") as index:
        assert index.info().tuning == "fast"
        assert index.drift("energy").p < 0.001
        for sentence, company in (
            ("Solar [energy] costs less.", "clean|renewable"),
            ("He acted with zeal, [energy] and courage.", "spirit|humanity|gallantry|intelligence"),
        ):
            assert [bool(re.search(company, usage.sentence)) for usage in index.search(sentence, limit=3)] == [True] * 3


def test_the_readme_and_the_demo_give_commands_that_work_on_its_index(folder, monkeypatch):
    monkeypatch.chdir(folder)
    from_readme = re.findall(r"^wordrift (.* demo\.idx.*)", README, re.MULTILINE)
    assert len(from_readme) >= 5
    for line in [*from_readme, *(command.format("demo.idx") for command in demo.NEXT_COMMANDS)]:
        command, *arguments = shlex.split(line, comments=True)
        if command != "serve":  # it would never return
            assert run(command, *arguments)
