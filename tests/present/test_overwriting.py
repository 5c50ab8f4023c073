"""No command destroys an input, or a file that is the user's own."""

import errno
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from wordrift.cli import cli
from wordrift.commands.outputs import OutputFile, OutputFolder
from wordrift.errors import WordriftError
from wordrift.store.outputs import Outputs

TABLE = "year,text\n1905,The plane is level.\n"


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


@pytest.fixture(autouse=True)
def _in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("command", "export"),
    [
        ("index mine.csv --dry-run", "mine.csv"),
        ("index mine.csv --dry-run", "texts/../mine.csv"),
        ("index mine.csv --dry-run", "soft.csv"),
        ("index soft.csv --dry-run", "hard.csv"),
        ("index texts --dry-run", "texts/inner.csv"),
        ("index texts --dry-run", "mine.csv"),  # which a link in the folder leads to
        ("index texts/inner.csv --dry-run --words mine.csv", "mine.csv"),
        ("index texts/inner.csv --dry-run --metadata-table mine.csv", "mine.csv"),
        ("index texts --dry-run", "metadata.csv"),
        ("concreteness INDEX plane --norms en:1-5:mine.csv", "mine.csv"),
        ("concreteness INDEX --items mine.csv", "mine.csv"),
        ("evaluate change mine.csv --index INDEX", "mine.csv"),
    ],
)
def test_not_even_force_writes_over_an_input(index, tmp_path, command, export):
    (tmp_path / "texts").mkdir()
    for name in ("mine.csv", "metadata.csv", "texts/inner.csv"):
        (tmp_path / name).write_text(TABLE)
    (tmp_path / "soft.csv").symlink_to("mine.csv")
    (tmp_path / "hard.csv").hardlink_to("mine.csv")
    (tmp_path / "texts/link.csv").symlink_to("../mine.csv")
    (tmp_path / "texts/loop").symlink_to(".")
    done = run(*(index.path if word == "INDEX" else word for word in command.split()), "--export", export, "--force")
    assert done.exit_code == 1 and "an input of this command" in done.stderr
    assert (tmp_path / export).read_text() == TABLE


@pytest.mark.parametrize(
    ("command", "option", "written"),
    [
        ("usages", "--export a.csv", "a.csv"),
        ("frequency", "--plot a.svg", "a.svg"),
        ("report", "--out a.html", "a.html"),
        ("export-vectors", "--out a.npy", "a.usages.csv"),
        ("export-wug", "--out a", "a/data/plane/uses.csv"),
    ],
)
def test_only_its_own_unedited_output_is_replaced_unasked(index, tmp_path, monkeypatch, command, option, written):
    monkeypatch.setattr("vl_convert.vegalite_to_svg", lambda *_, **__: "<svg/>")
    arguments, path = (command, index.path, "plane", *option.split()), tmp_path / written
    path.parent.mkdir(parents=True, exist_ok=True)
    for content in ("the user's own", "edited since"):
        path.write_text(content)
        before = sorted(tmp_path.rglob("*"))
        done = run(*arguments)
        assert done.exit_code == 1 and "--force" in done.stderr
        assert path.read_text() == content and sorted(tmp_path.rglob("*")) == before
        assert run(*arguments, "--force").exit_code == 0 and path.read_text() != content
        assert run(*arguments).exit_code == 0


def test_nothing_is_written_inside_an_index(own_index, tmp_path):
    (tmp_path / "link").symlink_to(own_index.path / "segments")
    for arguments in (("usages", "--export", "link/a.csv"), ("export-wug", "--out", own_index.path)):
        assert "inside the index" in run(arguments[0], own_index.path, "plane", *arguments[1:], "--force").stderr
    assert not (own_index.path / "data").exists()


def test_every_command_with_an_output_is_guarded():
    commands = [each for top in cli.commands.values() for each in getattr(top, "commands", {"": top}).values()]
    writers = [each for each in commands if any(isinstance(p.type, OutputFile | OutputFolder) for p in each.params)]
    assert len(writers) > 15 and all("force" in [parameter.name for parameter in each.params] for each in writers)
    folders = {each.name for each in commands if each not in writers and "out" in [p.name for p in each.params]}
    assert folders <= {"demo", "finetune"}  # which, like `index`, take only a new or empty folder


def test_outputs_appear_whole_or_not_at_all(tmp_path):
    old, new = tmp_path / "old.csv", tmp_path / "new.csv"
    Outputs().write(old, b"first")
    with pytest.raises(WordriftError, match="No space"), Outputs().writing(old, new) as drafts:
        drafts[0].write_text("second")
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
    assert list(tmp_path.iterdir()) == [old] and old.read_text() == "first"


def test_a_replaced_file_keeps_its_links_and_permissions(tmp_path):
    (tmp_path / "link.csv").symlink_to("private.csv")
    (tmp_path / "private.csv").touch(0o600)
    Outputs(force=True).write(tmp_path / "link.csv", b"new")
    assert (tmp_path / "private.csv").read_text() == "new" and (tmp_path / "link.csv").stat().st_mode & 0o777 == 0o600


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits the address space")
def test_drawing_under_a_limit_on_address_space_says_why_it_cannot(index, tmp_path):
    command = 'ulimit -v 30000000; "$0" -m wordrift frequency "$1" plane --plot a.svg'
    done = subprocess.run(["bash", "-c", command, sys.executable, index.path], capture_output=True, text=True)
    assert done.returncode == 1 and "ulimit -v" in done.stderr and len(done.stderr.splitlines()) == 1
    assert not list(tmp_path.iterdir())
