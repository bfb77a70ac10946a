"""Who is served, whose users they see, and how much they may send."""

import json
import logging

import httpx2
import openai
import pytest
import redis
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import JsonValue, RootModel
from starlette.responses import Response

from server import bodies
from server.access import Access, person
from server.errors import ApiError
from server.guard import Guard
from tests.server.calling import COMPLETIONS, assert_refused, complete, path, sdk, stored

KEYS = "school=old-secret, school=new-secret,shop=shop-secret,bare-secret"
PUBLIC = "chat.example.org"


def bearer(key):
    return {"authorization": f"Bearer {key}"}


@pytest.fixture(scope="module")
def keyed(serve):
    with serve(api_keys=KEYS, allowed_hosts=PUBLIC) as http:
        yield http


def test_only_this_machines_own_pages_and_programs_are_served(http):
    for host in ("rebound.example", "127.0.0.1.example:80", "localhost@rebound.example", ""):
        for route in ("/v1/models", "/"):
            assert_refused(http.get(route, headers={"host": host}), 403)
    for origin in ("https://page.example", "null", "http://localhost:1"):
        headers = {"origin": origin, "x-forwarded-host": "page.example"}
        assert_refused(http.get("/healthz", headers=headers), 403)
    for host in ("localhost:8000", "[::1]:8000", "[::1]"):
        assert http.get("/healthz", headers={"host": host, "origin": f"http://{host}"}).is_success


@pytest.mark.parametrize("header", ["X-Forwarded-For", "Forwarded", "Via", "X-Real-IP"])
def test_a_keyless_call_through_a_proxy_is_refused(http, header):
    for route in ("/v1/models", "/v1/users/ada", "/metrics"):
        assert http.get(route).is_success
        assert_refused(http.get(route, headers={header: "127.0.0.1"}), 403)


async def test_a_keyless_call_from_another_machine_is_refused():
    transport = httpx2.ASGITransport(Guard(Response(), Access()), client=("192.0.2.1", 1))
    async with httpx2.AsyncClient(transport=transport) as http:
        assert_refused(await http.get("http://localhost/v1/models"), 403)


def test_with_keys_every_route_but_health_needs_one(keyed):
    for route, operations in keyed.get("/openapi.json").json()["paths"].items():
        for method in operations:
            for headers in ({}, bearer("school"), bearer("school=old-secret"), bearer("old-secre")):
                response = keyed.request(method, route, headers=headers)
                assert response.status_code == (200 if route == "/healthz" else 401)
    assert keyed.get("/%76%31/models").status_code == 401
    assert keyed.get("/metrics", headers=bearer("bare-secret")).is_success
    with pytest.raises(openai.AuthenticationError):
        complete(sdk(keyed, "wrong"))


def test_each_tenant_sees_only_its_own_users(keyed, http, api_redis, user, caplog):
    caplog.set_level(logging.INFO)
    for key in ("old-secret", "bare-secret"):
        complete(sdk(keyed, key), user=user)
    complete(sdk(http), user=user)
    assert keyed.get(path(user), headers=bearer("shop-secret")).json()["messages"] == []
    for key in ("shop-secret", "bare-secret"):
        assert keyed.delete(path(user), headers=bearer(key)).is_success
    assert keyed.get(path(user), headers=bearer("new-secret")).json()["message_count"] == 2
    assert len(stored(http, user)) == 1
    assert "-secret" not in caplog.text
    with redis.from_url(api_redis) as database:
        assert database.exists(f"{person('school', user).prefix}:conversations")


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": PUBLIC, "origin": f"https://{PUBLIC}", "x-forwarded-proto": "https"}, 200),
        ({"origin": f"https://{PUBLIC}", "x-forwarded-host": PUBLIC}, 200),
        ({"origin": f"https://{PUBLIC}:8443", "sec-fetch-site": "same-origin"}, 200),
        ({"host": PUBLIC, "origin": "https://page.example"}, 403),
        ({"host": PUBLIC, "origin": f"https://{PUBLIC}:8443", "sec-fetch-site": "same-site"}, 403),
        ({"host": PUBLIC, "origin": "https://"}, 403),
        ({"host": "rebound.example"}, 403),
    ],
)
def test_host_and_origin_are_checked_behind_a_proxy(keyed, headers, status):
    assert keyed.get("/v1/models", headers=headers | bearer("shop-secret")).status_code == status


def test_a_padded_key_is_not_taken_for_a_name():
    key = "q83vEjRWeJCrze8SNFZ4kA=="
    access = Access.parse(f"{key},named={key}x")
    assert access.tenant(key) not in (None, "named", "local")
    assert (access.tenant(f"{key}x"), access.tenant("=")) == ("named", None)


def test_a_body_past_a_limit_is_refused(http):
    for route in (COMPLETIONS, "/v1/read", "/v1/choose", path("ada", "facts")):
        assert_refused(http.post(route, content=b" " * (bodies.MAX_BODY_BYTES + 1)), 413)
    for filler in ("[]", '""', "0"):
        many = "[" + ",".join([filler] * (2 * bodies.MAX_VALUES + 1)) + "]"
        assert_refused(http.post(path("ada", "messages"), content=many), 413)


@settings(derandomize=True, deadline=None)
@given(st.text('"\\[]{},a'), st.integers(bodies.MAX_DEPTH - 1, bodies.MAX_DEPTH + 2))
def test_nesting_is_counted_whatever_the_strings_hold(text, depth):
    value = text
    for level in range(depth):
        value = [text, value] if level % 2 else {text: value}
    raw = json.dumps(value).encode()
    if depth <= bodies.MAX_DEPTH:
        assert bodies.parse(raw, RootModel[JsonValue]).root == value
    else:
        with pytest.raises(ApiError, match="nested"):
            bodies.parse(raw, RootModel[JsonValue])
