"""An answer as a body and headers. This runs in a lane, so that a long answer does not stall the event loop."""

import io
import json
from collections.abc import Callable
from typing import Any

import msgspec

from wordrift.index import Index
from wordrift.present.output import notes_of, plain, write_csv
from wordrift.present.specs import specs
from wordrift.query.results import Listing, rows_of
from wordrift.web.limits import ask

Reply = tuple[bytes, dict[str, str]]
Render = Callable[[Any], Reply]

_MOST_NOTES = 6000  # characters; proxies refuse long headers


def reply(name: str, arguments: dict[str, Any], render: Render, index: Index) -> Reply:
    result = ask(name, arguments, index)
    body, headers = render(result)
    notes = [note[:1000] for note in notes_of(result)]
    while len(json.dumps(notes)) > _MOST_NOTES:
        notes.pop()
    total = {"x-total-count": str(result.total)} if isinstance(result, Listing) else {}
    return body, headers | total | {"x-notes": json.dumps(notes)}


def as_json(result: Any) -> Reply:
    return msgspec.json.encode(plain(result)), {"content-type": "application/json"}


def as_csv(result: Any) -> Reply:
    write_csv(rows_of(result), text := io.StringIO())
    return text.getvalue().encode(), {"content-type": "text/csv; charset=utf-8"}


def with_panels(result: Any) -> Reply:
    return as_json({"answer": plain(result), "panels": specs(result)})
