"""Who gets in, and whose data they reach."""

import uuid

import pytest
from typer import Typer
from typer.testing import CliRunner

from persona import rate
from server.web import door
from tactful.commands.link import link as command

CODE = "open sesame"
PROXIED = {"x-forwarded-for": "127.0.0.1"}
ID = "0" * 32
PERSONAL_ROUTES = [
    ("GET", "/session"), ("POST", "/turns"), ("GET", "/conversations"),
    ("GET", f"/conversations/{ID}"), ("DELETE", f"/conversations/{ID}"), ("GET", "/me"),
    ("DELETE", "/me"), ("GET", "/me/export"), ("PATCH", "/me/choices"), ("POST", "/me/facts"),
    ("PUT", "/me/facts/1"), ("DELETE", "/me/facts/1"),
]  # fmt: skip


def refusal(response):
    return response.json()["error"]["code"] if response.is_error else None


def refusals(visitor):
    return {refusal(visitor.request(*route)) for route in PERSONAL_ROUTES}


def token(link):
    return link.strip().partition("/#link=")[2]


def test_the_cookie_is_out_of_reach_of_scripts_and_other_sites(site, visit):
    plain = visit().enter().headers["set-cookie"]
    assert "HttpOnly" in plain and "SameSite=strict" in plain and "Secure" not in plain
    behind_tls = visit(headers={"origin": site.url.replace("http", "https")})
    assert "Secure" in behind_tls.enter().headers["set-cookie"]


def test_nothing_is_reached_without_a_cookie_that_this_server_signed(site, visit, visitor):
    assert refusals(visit()) == {"no_session"}
    [(name, own)] = visitor.cookies.items()
    other = visit()
    other.enter()
    spliced = f"{other.cookies[name].rpartition('.')[0]}.{own.rpartition('.')[2]}"
    for value in (spliced, own[:-5], "", token(site.link(visitor.name))):
        assert refusal(visit(cookies={name: value}).get("/me")) == "no_session"


def test_a_visitor_reaches_only_their_own_data(visit, visitor):
    visitor.say("Hello there")
    [fact] = visitor.post("/me/facts", json={"topic": "pet", "value": "a cat"}).json()["facts"]

    other = visit()
    other.enter()
    other.conversation = visitor.conversation
    assert other.get("/conversations").json() == other.stored() == []
    assert other.get("/me/export").json()["messages"] == []
    assert other.put(f"/me/facts/{fact['id']}", json={"value": "a dog"}).status_code == 404
    for path in (f"/me/facts/{fact['id']}", f"/conversations/{visitor.conversation}", "/me"):
        other.delete(path).raise_for_status()
    assert refusal(other.get("/me", headers={"x-visitor": visitor.name})) == "stale_page"
    other.delete(f"{visitor.base_url.join('/v1/users/')}{visitor.name}").raise_for_status()

    assert len(visitor.stored()) == 1
    me = visitor.get("/me")
    assert me.json()["facts"] == [fact]
    assert me.headers["cache-control"] == "no-store"


def test_another_site_cannot_act_with_the_cookie(visitor):
    response = visitor.delete("/me", headers={"origin": "https://example.org"})
    assert refusal(response) == "forbidden_origin"


@pytest.mark.parametrize(
    ("options", "headers", "expected"),
    [
        ({}, {}, None),
        ({}, PROXIED, "link_required"),
        ({"exposed": True}, {}, "link_required"),
        ({"access_code": CODE}, {}, "code_required"),
        ({"exposed": True, "open": True}, PROXIED, None),
    ],
)
def test_who_is_asked_for_a_code(site, visit, visitor, options, headers, expected):
    site.configure(**options)
    assert refusal(visit(headers=headers).enter()) == expected
    assert refusal(visitor.get("/me", headers=headers)) == expected


def test_no_code_opens_a_chat_that_has_none(site, visit):
    site.configure(exposed=True)
    assert refusal(visit().enter(code="")) == "link_required"


def test_changing_the_code_shuts_out_its_holders_but_keeps_their_history(site, visit):
    site.configure(access_code=CODE)
    visitor = visit()
    assert refusal(visitor.enter(code="open sésame")) == "wrong_code"
    name = visitor.enter(code=f" {CODE}\n").json()["visitor"]
    assert refusal(visitor.get("/me")) is None

    site.configure(access_code="another")
    assert refusals(visitor) == {"code_required"}
    assert visitor.enter(code="another").json()["visitor"] == name


def test_only_wrong_codes_are_counted(site, visit, monkeypatch):
    site.configure(access_code=CODE)
    monkeypatch.setattr(door, "WRONG_CODES", 2)
    assert [refusal(visit().enter(code=CODE)) for _ in range(3)] == [None] * 3
    answers = [visit().enter(code=code) for code in ("a", "b", CODE)]
    site.run(site.agent.store.database.run("DEL", rate.key(door._allowance("codes", "127.0.0.1"))))
    assert [refusal(each) for each in answers] == ["wrong_code", "wrong_code", "too_many_attempts"]
    assert int(answers[-1].headers["retry-after"]) > 0


def test_changes_are_limited(visitor, monkeypatch):
    monkeypatch.setattr(door, "CHANGES", 2)
    answers = [refusal(visitor.patch("/me/choices", json={})) for _ in range(3)]
    assert answers == [None, None, "rate_limit_exceeded"]


@pytest.fixture
def tactful_link(redis_url, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    program = Typer()
    program.command()(command)
    environment = {"TACTFUL_REDIS_URL": redis_url}
    return lambda *arguments: CliRunner().invoke(program, arguments, env=environment)


def test_a_link_keeps_one_history_across_devices_until_it_is_revoked(site, visit, tactful_link):
    site.configure(exposed=True)
    name = f"Zoë {{*}}: {uuid.uuid4().hex}"
    link = tactful_link(name, "--url", "https://example.org/").stdout
    assert link.startswith("https://example.org/#link=")
    assert token(tactful_link(name).stdout) == token(link)

    laptop, phone = visit(), visit()
    assert laptop.enter(link=token(link)).json()["visitor"] == name
    laptop.say("Hello there")
    assert refusal(phone.enter(link=token(link)[:-4])) == "invalid_link"
    phone.enter(link=token(link))
    assert [each["title"] for each in phone.get("/conversations").json()] == ["Hello there"]

    assert tactful_link(name, "--revoke").exit_code == 0
    assert "There is no link" in str(tactful_link(name, "--revoke").exception)
    new = tactful_link(name).stdout
    assert refusals(laptop) == {"link_revoked"}
    assert refusal(visit().enter(link=token(link))) == "invalid_link"
    laptop.enter(link=token(new))
    assert len(laptop.stored()) == 1


@pytest.mark.parametrize(
    "arguments", [[" "], ["a\nb"], ["a", "--url", "example.org"], ["a", "--url", "http://["]]
)
def test_a_link_that_could_not_work_is_refused(tactful_link, arguments):
    result = tactful_link(*arguments)
    assert result.exit_code == 2 and "Invalid value" in result.stderr


def test_locks_are_enforced_by_the_server(site, visitor):
    visitor.patch("/me/choices", json={"tone": "playful"})
    site.configure(character="tutor", tone="candid")
    assert [each["id"] for each in visitor.enter().json()["characters"]] == ["tutor"]
    assert refusal(visitor.send_turn("Hello there", character="friend")) == "locked"
    assert refusal(visitor.send_turn("Hello there", tone="gentle")) == "locked"
    assert refusal(visitor.patch("/me/choices", json={"tone": "gentle"})) == "locked"
    explanation = visitor.say("Hello there")["done"]["explanation"]
    assert (explanation["character"], explanation["tone"]) == ("tutor", "candid")
