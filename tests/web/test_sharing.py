"""A real service under --host, under --allow-host and behind a proxy. Every address is a loopback one."""

import selectors
import socket
import socketserver
import threading
from urllib.parse import parse_qs, urlsplit

import httpx
import pytest
from playwright.sync_api import expect

NAME = "corpus.localhost"  # a browser takes any such name for loopback, with no look-up


@pytest.fixture
def client():
    with httpx.Client(timeout=60, trust_env=False) as opened:
        yield opened


@pytest.fixture(scope="module")
def shared(serving):
    """The port and the token of a service that answers to NAME."""
    with serving("--allow-host", NAME) as printed:
        yield urlsplit(printed).port, parse_qs(urlsplit(printed).query)["token"][0]


@pytest.fixture(scope="module")
def proxy(shared):
    """The port of a proxy that passes every byte on, and so keeps the Host header."""

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with socket.create_connection(("127.0.0.1", shared[0])) as service, selectors.DefaultSelector() as waiting:
                waiting.register(self.request, selectors.EVENT_READ, service)
                waiting.register(service, selectors.EVENT_READ, self.request)
                while data := (ready := waiting.select()[0][0]).fileobj.recv(65536):
                    ready.data.sendall(data)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        yield server.server_address[1]
        server.shutdown()


def test_host_is_the_only_address_that_is_listened_on(serving, client):
    try:
        socket.create_server(("127.0.0.2", 0)).close()
    except OSError:
        pytest.skip("this system has one loopback address")
    with serving("--host", "127.0.0.2", "--token", "a-long-token") as printed:
        port = urlsplit(printed).port
        assert printed == f"http://127.0.0.2:{port}/?token=a-long-token"
        assert client.get(f"http://127.0.0.2:{port}/api/about").status_code == 401
        assert client.get(printed, follow_redirects=True).status_code == 200
        assert client.get(f"http://127.0.0.2:{port}/api/about").json()["name"] == "served.idx"
        socket.create_server(("127.0.0.1", port)).close()  # free there


@pytest.mark.parametrize("is_proxied", [False, True])
def test_an_allowed_name_is_answered_with_the_token_and_no_other_is(shared, proxy, client, unedited, is_proxied):
    port = proxy if is_proxied else shared[0]
    api, own = f"http://127.0.0.1:{port}/api", {"host": f"{NAME}:{port}", "authorization": f"Bearer {shared[1]}"}
    assert client.get(f"{api}/about", headers=own).status_code == 200
    assert client.get(f"{api}/about", headers=own | {"authorization": ""}).status_code == 401
    assert client.get(f"{api}/about", headers=own | {"host": f"other.localhost:{port}"}).status_code == 403
    for origin, status in ((f"https://{NAME}:{port}", 204), (f"http://other.localhost:{port}", 403)):
        sent = client.post(f"{api}/reset-clusters", json={"word": "plane"}, headers=own | {"origin": origin})
        assert sent.status_code == status


def test_a_link_without_the_token_asks_for_it_and_then_opens_its_view(shared, proxy, browser, served, unedited):
    page = browser.new_page()
    page.goto(f"http://{NAME}:{proxy}/#/edits?sentences=river")
    expect(page.locator("h1")).to_have_text("This corpus needs a token")
    page.get_by_label("Token").fill("not-the-token")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_have_text("That is not the token.")
    page.get_by_label("Token").fill(shared[1])
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Exclude").first.click()
    expect(page.get_by_role("dialog")).to_contain_text("79 usages")
    assert shared[1] not in page.url and len(served.excluded()) == 1

    page.goto(f"http://other.localhost:{proxy}/")
    expect(page.locator("main")).to_contain_text("--allow-host")
    page.close()
