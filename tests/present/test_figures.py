import xml.etree.ElementTree as ET
from html.parser import HTMLParser

import pytest
from click.testing import CliRunner
from hostile import SCRIPT, hostile_speeches

from wordrift import WordriftError
from wordrift.cli import cli
from wordrift.present.charts import svg
from wordrift.present.specs import specs


def run(*arguments):
    return CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)


def texts(drawing):
    return [element.text for element in ET.fromstring(drawing).iter("{http://www.w3.org/2000/svg}text")]


@pytest.fixture(scope="module")
def hostile(quick_build, tmp_path_factory):
    with quick_build(hostile_speeches(), tmp_path_factory.mktemp("hostile") / "hostile.idx") as index:
        index.name_cluster("plane", 1, SCRIPT)
        yield index


@pytest.mark.parametrize(
    ("ask", "label"),
    [
        (lambda index: index.info(), "1850s"),
        (lambda index: index.frequency("plane"), "Per million words"),
        (lambda index: index.drift("plane", periods="5y"), "Drift from 1850-1859"),
        (lambda index: index.drifts(["plane", "river", "absent"]), "river"),
        (lambda index: index.drift("plane", brief=True), "plane"),
        (lambda index: index.rank(limit=5), "plane"),
        (lambda index: index.clusters("plane"), "Clusters of “plane”"),
        (lambda index: index.frequency(["plane", "river"]), "river"),
        (lambda index: index.trends(), "pilot"),
        (lambda index: index.collocates("plane"), "1990s"),
        (lambda index: index.substitutes("plane"), "Substitutes for “plane”"),
        (lambda index: index.substitutes("plane", versus="river"), "Similarity of “plane” to “river”"),
        (lambda index: index.usage_map("plane"), "Usages of “plane” by period"),
    ],
)
def test_each_figure_is_valid_and_draws(hostile, ask, label):
    result = ask(hostile)
    assert "</script" not in result.plot().to_json()
    assert label in texts(svg(result))


def test_bars_are_the_shares_and_fill_each_period(index):
    found = index.clusters("plane", method="kmeans", k=3)
    rows = specs(found)[0]["data"]["values"]
    drawn = {(row["cluster"], row["period"]): row["high"] - row["low"] for row in rows}
    shares = {
        (each.cluster, period): share for each in found.clusters for period, share in each.shares.items() if share
    }
    assert drawn == pytest.approx(shares, abs=1e-3)
    assert {row["period"] for row in rows if row["high"] > 0.999} == {"1850s", "1990s"}


def test_a_period_without_usages_leaves_a_gap(index):
    assert "1900-1949" in texts(svg(index.clusters("plane", periods="1850-1899,1900-1949,1950-1999")))


@pytest.mark.parametrize(("suffix", "start"), [("svg", b"<svg"), ("PNG", b"\x89PNG"), ("pdf", b"%PDF")])
def test_plot_writes_the_file_and_still_prints(index, tmp_path, suffix, start):
    done = run("frequency", index.path, "plane", "--plot", tmp_path / f"plane.{suffix}")
    assert (tmp_path / f"plane.{suffix}").read_bytes().startswith(start) and "1850s" in done.stdout


def test_what_cannot_be_drawn_is_explained(index, tmp_path):
    assert ".svg" in run("info", index.path, "--plot", tmp_path / "plane.gif").stderr
    assert "no folder" in run("info", index.path, "--plot", tmp_path / "absent" / "plane.svg").stderr
    assert "nothing to plot" in run("drift", index.path, "absent", "gone", "--plot", tmp_path / "plane.svg").stderr
    with pytest.raises(WordriftError, match="no figure"):
        index.usages("plane").plot()


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.attributes, self.text = [], set(), []
        self.feed(html)

    def handle_starttag(self, tag, attrs):
        self.tags.append(tag)
        self.attributes |= {name for name, _ in attrs}

    def handle_data(self, data):
        self.text.append(data.strip())


def test_a_report_stands_alone_and_says_how_it_was_made(hostile, tmp_path):
    run("report", hostile.path, "plane", "cost", "--seed", 7, "--where", "genre=news", "--out", tmp_path / "out.html")
    page, info = Page((tmp_path / "out.html").read_text()), hostile.info()
    assert not {"script", "img", "link", "b"} & set(page.tags) and not {"src", "href", "onerror"} & page.attributes
    assert page.tags.count("svg") == 8  # "cost" is too rare for drift
    assert f"{hostile.drift('plane', seed=7, where='genre=news').score:.3f}" in page.text
    assert {info.revision, info.corpus_hash, "genre=news"} <= set(page.text)
    assert [text for text in page.text[page.text.index("seed") :] if text][1] == "7"
    assert any(SCRIPT in text for text in page.text) and any("drift needs 10" in text for text in page.text)


def test_a_notebook_table_escapes_the_corpus(hostile):
    assert "<script" not in (table := hostile.usages("cost")._repr_html_()) and "&lt;script" in table


def test_a_word_that_javascript_knows_is_drawn(index):
    ranked = index.rank(limit=2)
    ranked[0].word = "constructor"
    drawing = svg(ranked)
    assert ">constructor<" in drawing and drawing.count('aria-roledescription="bar"') == 2
