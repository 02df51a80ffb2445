import json
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from starlette.testclient import TestClient

import lsi
from lsi.web.server import application, token_for


@pytest.fixture
def get(served):
    def get(path, **headers):
        try:
            response = build_opener(ProxyHandler({})).open(
                Request(served[1] + path, headers=headers)
            )
        except HTTPError as error:
            response = error
        with response:
            return response.status, response.read().decode(), response.headers

    return get


@pytest.mark.parametrize(
    ("path", "command"),
    [
        (
            "search?q=engine+oil&n=3&where=subject=cars&explain=true",
            "search engine oil -n 3 --where subject=cars --explain",
        ),
        ("search?q=engine+-oil+cyl&operators=true&prefix=true", "search engine -oil cyl --prefix"),
        (
            "search?where=subject=cars&sort=title:desc",
            "search --where subject=cars --sort title:desc",
        ),
        ("similar?id=cars/brakes", "similar cars/brakes"),
        ("terms?q=engine", "terms engine"),
        ("get?id=book&passages=2", "get book --passages 2"),
        ("info", "info"),
    ],
)
def test_the_api_answers_as_the_command_line_does(get, run, served, path, command):
    expected = run(*command.split(), "--json", "--index", served[0].path).json
    assert json.loads(get(f"api/{path}")[1]) == expected
    assert f"/api/{path.split('?')[0]}" in json.loads(get("openapi.json")[1])["paths"]


@pytest.mark.parametrize(
    ("path", "status", "reason"),
    [
        ("search", 400, "q is missing"),
        ("search?q=a&n=1001", 400, "limit is 1,000"),
        ("search?q=a&n=x", 400, "integer"),
        ("search?q=a&scaling=nan&mode=latent", 400, "out of range"),
        ("search?q=" + "a" * 300_000, 400, "limit is 20,000"),
        ("map?skip=-1", 400, "skip=-1"),
        ("similar?file=a.db", 400, "No parameter is called file"),
        ("map?group=99", 404, "no such group"),
        ("browse?n=0", 400, "out of range"),
        ("get?id=a.db", 404, "No document"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_request_gets_its_reason(get, path, status, reason):
    found, body, _ = get(f"api/{path}")
    assert found == status
    assert reason in json.loads(body)["error"]


def test_only_this_machine_may_be_named_and_scripts_come_only_from_here(get):
    assert get("api/info", Host="example.org")[0] == 400
    assert get("api/info", Host="localhost.example.org:80")[0] == 400
    status, _, headers = get("", Host="localhost:80")
    assert status == 200
    assert "default-src 'none'; script-src 'self'" in headers["content-security-policy"]


def test_any_other_address_needs_its_token(sample):
    assert token_for("127.0.0.1") is token_for("::1") is None
    token = token_for("0.0.0.0")
    client = TestClient(application(sample, token=token))
    assert [client.get(path).status_code for path in ("/", "/api/info?token=é")] == [401, 401]
    closed = "/api/browse", "/api/read?id=cars/brakes", "/file?id=x", "/openapi.json", "/app.js/.."
    assert {client.get(path).status_code for path in closed} == {401}
    assert client.get("/api/info", headers={"Authorization": f"Bearer {token}"}).status_code == 200
    assert client.get(f"/?token={token}").status_code == 200
    assert client.get("/api/info").json()["documents"] == 102
    assert client.post("/api/info").status_code == 405


def test_an_update_is_picked_up(get, served):
    assert not json.loads(get("api/search?q=numbat")[1])["hits"]
    served[0].add([lsi.Document("new", "numbat")])
    assert json.loads(get("api/search?q=numbat")[1])["hits"][0]["id"] == "new"


def test_a_port_in_use_is_explained(run, served):
    port = served[1].rsplit(":")[-1].strip("/")
    assert "--port" in run("serve", "--port", port, "--index", served[0].path, status=1).err


@pytest.mark.parametrize(("at", "place"), [(-(10**20), 0), (10**20, 11)])
def test_the_reader_opens_within_the_text(build, at, place):
    client = TestClient(application(build({"a": "the red fox"})), "http://localhost")
    assert client.get("/api/read", params={"id": "a", "at": at}).json()["at"] == place
