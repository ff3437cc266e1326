import json

from derive.report.json import document


def test_every_verdict_comes_with_its_evidence(mixed_report):
    content = json.loads(document(mixed_report))
    (derivation,) = content["derivations"]
    proved, conditional, tested, unknown, refuted = derivation["steps"]
    assert (content["format"], content["seed"], content["passed"]) == (1, 7, False)
    assert (derivation["name"], derivation["verdict"]) == ("mixed", "refuted")
    assert (proved["verdict"], proved["lemmas"]) == ("proved", ["tangent bound"])
    assert conditional["conditions"] == ["x > 0"]
    assert tested["explanation"] == "agreed at 40 probes"
    assert unknown["explanation"] == "ran out of time"
    assert refuted["witness"] == {"point": {"x": "1/2"}, "lhs": "0.223", "rhs": "-5/4"}


def test_a_check_that_met_nan_is_still_valid_json(mixed_report):
    checks = json.loads(document(mixed_report))["derivations"][0]["checks"]
    assert [(check["method"], check["passed"]) for check in checks] == [
        ("monte-carlo", True),
        ("mpmath", True),
        ("monte-carlo", False),
    ]
    assert checks[2]["stderr"] is None
