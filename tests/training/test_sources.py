import json

import pytest

from wordrift.errors import CorpusError
from wordrift.training.annotations.model import Annotations, Pair, Tagged, Usage
from wordrift.training.annotations.sources import read_annotations

SEMCOR = """<contextfile concordance=brown>
<s snum=1>
<wf cmd=done pos=NNP lemma=person lexsn=1:03:00:: pn=person>Ann</wf>
<wf cmd=ignore pos=POS>'s</wf>
<punc>``</punc>
<wf cmd=done pos=JJ lemma=level wnsn=1 lexsn=5:00:00:even(a):01>level</wf>
<wf cmd=done pos=NN lemma=plane wnsn=1 lexsn=1:06:10::>planes</wf>
<punc>''</punc>
<wf cmd=done pos=VB lemma=take_off wnsn=1 lexsn=2:38:00::>took_off</wf>
<wf cmd=done pos=RB lemma=fast wnsn=1;2 lexsn=4:02:00::;4:02:01::>fast</wf>
<punc>.</punc>
</s>
"""
NOUNS = """  1 A licence line
00000010 06 n 02 airplane 0 plane a 001 @ 00000020 n 0000 | a craft with wings; "two planes flew"; "it flew"
00000020 06 n 01 craft 0 001 ~ 00000010 n 0000 | a vehicle
"""
ADJECTIVES = """00000010 00 s 01 level(p) 0 001 & 00000020 a 0000 | flat
00000020 00 a 01 even 1 000 | smooth
"""


def read(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text, encoding="utf-8")
    return read_annotations(sorted({folder / name.split("/")[0] for name in files}), "en")


def test_semcor_gives_ordinary_text_and_only_single_words_with_one_sense(tmp_path):
    found = read(tmp_path, {"semcor/br-a01": SEMCOR, "semcor/LICENSE": "text"})
    assert {usage.text for usage, _ in found.tagged} == {'Ann\'s "level planes" took off fast.'}
    assert [(usage.form, usage.lemma, usage.pos) for usage, _ in found.tagged] == [
        ("level", "level", "a"),
        ("planes", "plane", "n"),
    ]


def test_wordnet_joins_sense_keys_and_its_own_examples_in_synsets(tmp_path):
    found = read(tmp_path, {"br-a01": SEMCOR, "wn/data.noun": NOUNS, "wn/data.adj": ADJECTIVES})
    described = [(usage.text[:3], usage.form, found.synsets[sense].definition) for usage, sense in found.tagged]
    assert described == [
        ("Ann", "level", "flat"),
        ("Ann", "planes", "a craft with wings"),
        ("two", "planes", "a craft with wings"),
    ]
    assert [found.synsets[name].lemmas for name in found.synsets["n00000010"].relatives] == [("craft",)]
    assert not found.synsets["n00000020"].relatives


def test_a_table_marks_words_by_brackets_or_offsets_and_senses_belong_to_their_lemma(tmp_path):
    table = 'text,start,end,sense\n"Up, [planes] flew",,,1\nA plane,2,7,1\nA [bank],,,1\n'
    first, second, third = read(tmp_path, {"tags.csv": table}).tagged
    assert first.usage == Usage("Up, planes flew", 4, 10, "plane")
    assert first.sense == second.sense != third.sense


def test_pairs_take_labels_scores_or_a_gold_file(tmp_path):
    pair = {"sentence1": "a [plane]", "sentence2": "the plane", "start2": "4", "end2": "9"}
    files = {
        "a.jsonl": "\n".join(json.dumps(pair | more) for more in ({"label": 0}, {"score": 2.5})),
        "b/dev.data": json.dumps([pair | {"id": "x"}]),
        "b/dev.gold": json.dumps([{"id": "x", "tag": "T"}]),
    }
    pairs = read(tmp_path, files).pairs
    assert [pair.relatedness for pair in pairs] == [0, 0.5, 1]
    assert {(pair.first.form, pair.second.form) for pair in pairs} == {("plane", "plane")}


def test_wug_judgments_are_averaged_without_the_undecided(tmp_path):
    uses = "lemma\tidentifier\tgrouping\tdate\tcontext\tindexes_target_token\tindexes_target_sentence\n"
    uses += 'plane_nn\ta\t1\t1850\tNo. "A plane\t7:12\t4:12\nplane_nn\tb\t2\t1990\tplanes\t0:6\t0:6\n'
    judgments = "identifier1\tidentifier2\tjudgment\tlemma\n"
    judgments += "a\tb\t4\tplane_nn\nb\ta\t1\tplane_nn\na\tb\t0\tplane_nn\n"
    found = read(tmp_path, {"wug/data/p/uses.csv": uses, "wug/data/p/judgments.csv": judgments})
    assert found.pairs == [Pair(Usage('"A plane', 3, 8, "plane"), Usage("planes", 0, 6, "plane"), 0.5)]


def test_excluding_a_lemma_drops_its_inflections_under_any_tag():
    forms = ["Stabbed", "stabbing", "rallies", "mice", "stable", "rat"]
    usages = [Usage(form, 0, len(form), "other") for form in forms]
    pairs = [Pair(usages[4], usages[0], 1), Pair(usages[4], usages[5], 1)]
    everything = Annotations([Tagged(usage, "1") for usage in usages], pairs)
    kept = everything.without(["stab", "Rally", "mouse"], "en")
    assert [usage.form for usage, _ in kept.tagged] == ["stable", "rat"]
    assert kept.pairs == pairs[1:]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", "plain text", "holds no annotations"),
        ("a.csv", "text\nA [plane]", "line 2: there is no 'sense'"),
        ("a.csv", "text,sense\nA plane,1", "square brackets"),
        ("a.csv", "text,sense\nUp, a [plane],1", "3 fields and the header has 2"),
        ("a.tsv", "text\tstart\tend\tsense\nA plane\t2\t70\t1", "2 to 70"),
        ("a.jsonl", "{", "line 1: it is not JSON"),
        ("a.json", "[1]", "not a JSON object"),
        ("a.csv", "sentence1,sentence2,score\n[a],[a],5", "from 1"),
        ("a.csv", "sentence1,sentence2,label\n[a],[a],maybe", '"maybe"'),
        ("a.data", "[]", r"a\.gold"),
        ("wn/data.noun", "00000010 06 n zz", r"data\.noun:1"),
        ("wug/uses.csv", "lemma\nplane", r"uses\.csv"),
    ],
)
def test_bad_annotations_are_named(name, text, message, tmp_path):
    with pytest.raises(CorpusError, match=message):
        read(tmp_path, {name: text})
