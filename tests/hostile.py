"""The sample corpus, with text that would do harm if it were taken for anything but text."""

from samples import speeches

SCRIPT = "<script>window.hacked = 1</script><img src=x onerror='window.hacked = 1'>"
SENTENCE = f"=SUM(1) 😀 {SCRIPT} the plane\tcost 5% & \\input{{secret}} \x1b[31m pilot_crew runway landed"
DOCUMENT = "<b>odd</b>"


def hostile_speeches():
    return [*speeches(), {"id": DOCUMENT, "year": 1999, "genre": "news", "author": SCRIPT, "text": SENTENCE}]
