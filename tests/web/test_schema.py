"""schemathesis against the service's own OpenAPI description. WORDRIFT_FUZZ sets the examples for each route."""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance

# Random text is never a word or a period, and would be turned away before it reached much code.
KNOWN = {"word": "plane", "query": "plane", "periods": "year", "method": "default", "where": ["genre=news"]}
UNLIKELY = ("pos", "unit", "usage", "period", "screen", "k", "by", "source", "cluster")


@pytest.fixture(scope="module")
def schema(address):
    return schemathesis.openapi.from_url(f"{address}openapi.json")


def test_no_request_fails_the_server_or_its_description(schema, api):
    statuses = set()
    for operation in (result.ok() for result in schema.get_all_operations()):

        @settings(
            max_examples=int(os.environ.get("WORDRIFT_FUZZ", 6)),
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        )
        @given(case=operation.as_strategy(), wild=st.none() | st.sampled_from([*KNOWN, *UNLIKELY]))
        def check(case, wild):
            for values in (case.query, case.body):
                for name in set(values if isinstance(values, dict) else ()) - {wild}:
                    if name in KNOWN:
                        values[name] = KNOWN[name]
                    elif name in UNLIKELY:
                        del values[name]
            statuses.add(case.call_and_validate(checks=[not_a_server_error, response_schema_conformance]).status_code)

        check()
    assert {200, 204, 422} <= statuses
