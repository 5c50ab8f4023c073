import shutil
import subprocess

import pytest
from samples import speeches

from wordrift.present.latex import latex, tabulars

PROSE = "The Government of the United States would, with WHOLEHEARTED MAMMOTH enthusiasm, commend 5% & more. "


def test_nothing_in_a_cell_is_run():
    lines = tabulars([{"a_b": "[x] 5% & \\input{f} ^^5c $_#~\n", "n": 2, "empty": None}]).splitlines()
    assert lines[0] == r"\noindent\begin{tabular}{lr}" and lines[2] == r"a b & n \\"
    assert lines[4] == (
        r"{[}x{]} 5\% \& \textbackslash{}input\{f\} "
        r"\textasciicircum{}\textasciicircum{}5c \$\_\#\textasciitilde{}  & 2 \\"
    )


def test_clusters_have_headings_that_a_reader_understands(own_index):
    own_index.name_cluster("plane", 1, "flight")
    found = own_index.clusters("plane", where="genre=news")
    text = latex(found)
    assert "period & usages & 1. flight" in text and "shares" not in text
    assert rf"1850s & 30 & {100 * found.clusters[0].shares['1850s']:.0f}\%" in text
    assert text.endswith("% own.idx · 1850s, 1990s · genre=news\n")


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="no TeX is installed")
@pytest.mark.parametrize("size", ["10pt", "12pt"])
def test_every_table_compiles_and_fits_the_page(index, tmp_path, size):
    answers = [
        *(index.info(), index.rank(), index.trends(), index.drift("plane"), index.drifts(["plane", "absent"])),
        *(index.usages("plane"), index.usages("plane", context=2, limit=20), index.usage_map("plane", limit=5)),
        *(index.clusters("plane", periods="year", method="kmeans", k=12), index.frequency(["plane", "river"])),
        *(index.collocates("plane"), index.substitutes("plane"), index.history(), index.summary("plane")),
    ]
    hard = [
        [{"id": "x" * 200, "sentence": PROSE * 4, "other": PROSE * 2, "n": 10**9}] * 12,
        [{f"column_number_{number}": number * 1234.5 for number in range(30)}],
        list(speeches(3)),
    ]
    body = "\n\\clearpage\n".join([*map(latex, answers), *map(tabulars, hard)])
    page = rf"\documentclass[{size}]{{article}}\usepackage{{booktabs}}\begin{{document}}{body}\end{{document}}"
    (tmp_path / "tables.tex").write_text(page, encoding="utf-8")
    command = ["pdflatex", "-no-shell-escape", "-interaction=nonstopmode", "tables.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0 and "Overfull" not in done.stdout, done.stdout


def test_a_rare_cluster_is_not_rounded_away(index):
    found = index.clusters("plane")
    found.clusters[0].share, found.clusters[1].share = 0.996, 0.004
    assert r"\textgreater{}99\%" in latex(found) and r"\textless{}1\%" in latex(found)


def test_the_caption_says_where_collocates_were_sought(index):
    assert latex(index.collocates("plane", side="left", window=2)).endswith(" · to the left · window 2\n")
    assert latex(index.collocates("plane", side="both")).endswith("1990s\n")
