"""A refusal as JSON for a program, or as a page for someone who followed a link."""

from html import escape

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

STYLE_SHEETS = tuple(f"/static/styles/{name}.css" for name in ("base", "frame", "parts"))  # served without a token
_PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{heading} · wordrift</title>
{links}
<main><h1>{heading}</h1><section class="card stack">{body}</section></main>
</html>
"""
# The form has no action, so the browser keeps the view that the link named after its "#".
_SIGN_IN = """<p>Ask whoever sent you this link for the token. It follows <code>?token=</code> in the address that
<code>wordrift serve</code> printed.</p>
<form class="field"><label class="field"><span>Token</span><input name="token" type="password" required autofocus>
</label><button class="primary">Open</button></form>"""


def refuse(status: int, reason: str, headers: dict[str, str] | None = None) -> Response:
    return JSONResponse({"detail": reason.encode(errors="replace").decode()}, status, headers)


def refuse_host(request: Request) -> Response:
    reason = "This service does not answer to that Host. Start it with --allow-host NAME."
    if not _wants_page(request):
        return refuse(403, reason)
    return _page(403, "This address is not the service's own", f"<p>{escape(reason)}</p>")


def ask_for_token(request: Request) -> Response:
    headers = {"www-authenticate": "Bearer"}
    if not _wants_page(request):
        advice = 'Open the address that `wordrift serve` printed, or send "Authorization: Bearer TOKEN".'
        return refuse(401, f"This service needs its token. {advice}", headers)
    wrong = '<p class="problem" role="alert">That is not the token.</p>' * ("token" in request.query_params)
    return _page(401, "This corpus needs a token", wrong + _SIGN_IN, headers)


def _wants_page(request: Request) -> bool:
    return request.method == "GET" and request.scope["path"] == "/"


def _page(status: int, heading: str, body: str, headers: dict[str, str] | None = None) -> Response:
    links = "\n".join(f'<link rel="stylesheet" href=".{path}">' for path in STYLE_SHEETS)
    return HTMLResponse(_PAGE.format(heading=escape(heading), links=links, body=body), status, headers)
