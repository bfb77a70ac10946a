"""The API's description: that it is whole, and that the API keeps to it under generated input."""

import re

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.server.calling import ASK, COMPLETIONS
from tests.support.scripted_turn import ScriptedTurn

EXAMPLES = 10
CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]


@pytest.fixture(scope="module")
def api(keyless):
    return schemathesis.openapi.from_url(str(keyless.base_url.join("/openapi.json")))


def test_generated_requests_meet_no_server_error(api, model):
    turn = ScriptedTurn()
    model.responder = lambda r: turn(r) if isinstance(r.messages[-1]["content"], str) else "A cat."
    answered = set()

    @settings(
        max_examples=EXAMPLES,
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    @given(st.data())
    def send(operation, mode, data):
        case = data.draw(operation.as_strategy(generation_mode=mode))
        if case.path == COMPLETIONS and isinstance(case.body, dict) and "model" in case.body:
            case.body["model"] = "tactful"  # Or nothing would get past "no such character".
        if case.call_and_validate(checks=CHECKS).status_code == 200:
            answered.add(operation.label)

    for found in api.get_all_operations():
        operation = found.ok()
        for mode in schemathesis.GenerationMode:
            if operation.body or operation.query or mode.is_positive:
                send(operation, mode)
    assert {f"POST {COMPLETIONS}", "POST /v1/choose", "POST /v1/users/{id}/messages"} <= answered


@pytest.mark.parametrize("fields", [{"user": "ada"}, {"response_format": {"type": "json_object"}}])
def test_a_completion_fits_its_schema(api, model, fields):
    case = api[COMPLETIONS]["POST"].Case(body={"model": "tactful", "messages": ASK} | fields)
    assert case.call_and_validate(checks=CHECKS).status_code == 200


def test_the_page_shows_every_route_and_needs_nothing_else(http):
    document, page = http.get("/openapi.json"), http.get("/docs").text
    schemas = document.json()["components"]["schemas"]
    assert set(re.findall(r'"#/components/schemas/([^"]+)"', document.text)) <= set(schemas)
    for route, operations in document.json()["paths"].items():
        for method, operation in operations.items():
            assert f"{method.upper()} {route}" in page
            assert operation["description"]
            assert ("requestBody" in operation) == (method in ("post", "patch"))
    anchors = {f"#{name}" for name in re.findall(r' id="([^"]+)"', page)}
    assert set(re.findall(r'(?:href|src)="([^"]+)"', page)) - anchors == {"openapi.json", "data:,"}
