import socket

import pytest
from click.testing import CliRunner
from fastapi.testclient import TestClient

from wordrift import WordriftError
from wordrift.cli import cli
from wordrift.web.access import Access
from wordrift.web.app import create_app

EXCLUSION = {"usages": ["speech-0:0"]}


@pytest.mark.parametrize(
    ("host", "status"),
    [
        *((host, 200) for host in ("localhost:9000", "127.0.0.1", "[::1]:80")),
        *(
            (host, 403)
            for host in ("other.example", "localhost.other.example", "other.example:80@localhost", "192.0.2.1")
        ),
    ],
)
def test_only_loopback_names_are_answered(api, host, status):
    assert api.get("about", headers={"host": host}).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "http://other.example"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"origin": "null"}, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}, 403),
        ({"content-type": "text/plain"}, 415),
    ],
)
def test_another_site_cannot_write(api, served, address, headers, status):
    assert api.post("exclude", json=EXCLUSION, headers=headers).status_code == status
    assert not served.edits().excluded
    assert api.post("exclude", json=EXCLUSION, headers={"origin": address.rstrip("/")}).status_code == 204


def test_another_site_can_link_but_not_ask(api, address):
    assert api.get(address, headers={"sec-fetch-site": "cross-site", "sec-fetch-dest": "document"}).status_code == 200
    assert api.get("rank", headers={"sec-fetch-site": "cross-site", "sec-fetch-dest": "image"}).status_code == 403


def test_large_and_broken_requests_are_refused(api):
    as_json = {"content-type": "application/json"}
    assert api.post("exclude", json={"usages": ["x" * 40_000]}).status_code == 413
    assert api.post("exclude", content=iter([b"{}"]), headers=as_json).status_code == 411
    assert api.get("usages", params={"word": "x" * 40_000}).status_code == 414
    for body in (b"{", b"\xff", b"[" * 30_000, b'{"usages": ["\\ud800:0"]}'):
        assert api.post("exclude", content=body, headers=as_json).status_code in (400, 422)


def test_any_other_address_gets_a_token():
    assert [Access.at(host).token for host in ("127.0.0.1", "::1", "localhost")] == [None] * 3
    tokens = [Access.at(host).token for host in ("0.0.0.0", "::", "", "192.0.2.1", "lab.example")]
    assert all(tokens) and len(set(tokens)) == 5
    assert Access.at("127.0.0.1", names=["behind-a-proxy.example"]).token
    with pytest.raises(WordriftError, match="--token"):
        Access.at("0.0.0.0", "")


def test_the_token_is_taken_from_a_header_or_once_from_the_address(index):
    access = Access.at("0.0.0.0", names=["lab.example"])
    client = TestClient(create_app(index, access), base_url="http://lab.example")
    bearer = {"authorization": f"Bearer {access.token}"}
    for path in ("/", "/?token=wrong", "/api/info", "/openapi.json", "/static/app.js"):
        assert client.get(path).status_code == 401
    assert client.get("/api/info", headers={"authorization": "Bearer wrong"}).status_code == 401
    assert client.get("/api/info", headers=bearer).status_code == 200
    assert client.get("/api/info", headers=bearer | {"host": "other.example"}).status_code == 403
    assert client.get(f"/?token={access.token}").url == "http://lab.example/"
    assert client.get("/api/info").status_code == 200


def test_a_port_in_use_is_explained(index):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = CliRunner().invoke(cli, ["serve", str(index.path), "--port", str(taken.getsockname()[1])])
    assert done.exit_code == 1 and "Try another --port" in done.stderr
