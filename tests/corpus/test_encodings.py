import pytest
from corpus.support import documents, write, year

from wordrift.corpus.files import zstd
from wordrift.errors import CorpusError

TEXTS = [
    ("iso8859-2", "Večer přišel k řece a čekal, až loď připluje."),
    ("cp1250", "Wczoraj późnym wieczorem śnieg zasypał całą łąkę."),
    ("cp1254", "Yaşlı balıkçı ağlarını kıyıda topladı."),
    ("cp1251", "Поезд опоздал на два часа."),
    ("cp1253", "Το πλοίο έφυγε νωρίς το πρωί."),
    ("shift_jis", "今日は電車が遅れました。"),
    ("cp932", "今日は①番の電車が遅れました。"),
    ("big5", "飛機晚點了，我們在機場等了很久。"),
    ("iso8859-2", "Žlutý kůň úpěl na dvoře."),
    ("cp1250", "To był dom."),
    ("gbk", "飞机晚点了，我们在机场等了很久。"),
    ("euc-kr", "기차가 두 시간 늦게 도착했습니다."),
    ("cp1252", "It cost £5."),
    ("cp1252", "A naïve reader paid £20 for the book."),
    ("cp1252", "Où est passé le garçon ? Ça coûte 5 €."),
]


@pytest.mark.parametrize(("encoding", "text"), TEXTS, ids=[encoding for encoding, _ in TEXTS])
def test_an_encoding_is_detected(tmp_path, encoding, text):
    assert documents(write(tmp_path, "1905.txt", text.encode(encoding)))[0].text == text
    table = f'id,year,text\na,1905,"{text}"\n'
    assert documents(write(tmp_path, "a.csv", table.encode(encoding)))[0].text == text


def test_the_language_is_a_hint_and_the_option_overrides(tmp_path):
    path = write(tmp_path, "1905.txt", b"\xe8as")
    assert documents(path, language="cs")[0].text == "čas"
    assert documents(path, language="fr")[0].text == "èas"
    assert documents(path, language="fr", encoding="cp1251")[0].text == "иas"


def test_a_byte_that_windows_1252_lacks_does_not_stop_the_run(tmp_path):
    path = write(tmp_path, "1905.txt", b"The caf\xe9 was closed \x81 and they couldn\x92t get in.")
    assert documents(path)[0].text == "The café was closed \ufffd and they couldn’t get in."


def test_utf8_with_a_stray_byte_is_refused_and_not_garbled(tmp_path):
    with pytest.raises(CorpusError, match=r"not utf-8 throughout.*--encoding"):
        documents(write(tmp_path, "1905.txt", "café ".encode() + b"caf\xe9"))


@pytest.mark.parametrize("encoding", ["idna", "punycode", "undefined", "rot13", "hex", "utf-99", "a\0"])
def test_a_codec_that_is_not_for_files_is_refused(tmp_path, encoding):
    with pytest.raises(CorpusError, match="not an encoding"):
        documents(write(tmp_path, "1905.txt", "Some text."), encoding=encoding)


def test_zstandard_with_the_largest_window(tmp_path):
    compressor = zstd.ZstdCompressor()
    packed = bytearray(compressor.compress(b'{"created_utc": 1577880000, "body": "A stream."}\n') + compressor.flush())
    packed[5] = (31 - 10) << 3  # the frame's window, as a power of two; compressing with it would take gigabytes
    with pytest.raises(zstd.ZstdError):
        zstd.decompress(packed)
    (document,) = documents(write(tmp_path, "RC_2020-01.zst", bytes(packed)))
    assert (document.text, str(document.date)) == ("A stream.", "2020-01-01")
    assert documents(write(tmp_path, "1905.txt.zst", zstd.compress(b"Text.")))[0].date == year(1905)
    for damaged in (packed[:-9], packed[:6] + b"\xff" * 40):
        with pytest.raises(CorpusError, match="cannot be read"):
            documents(write(tmp_path, "cut.zst", bytes(damaged)))
