import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from typer.testing import CliRunner

from derive import Chain, InputError, audit, exp, log, parse, real, sqrt
from derive.frontends.cli import app

ROOT = Path(__file__).parents[2]
LOSS = f"{ROOT}/examples/paper.tex:eq:loss"
QUICK = {"dtypes": ["float64"]}
PAPER = r"""
\section{Preferences}
\begin{equation}\label{eq:dpo}
L = -\mathbb{E}_{(x, y_w, y_l) \sim \mathcal D}\left[\log\sigma\left(
\beta\log\frac{\pi_\theta(y_w|x)}{\pi_{\text{ref}}(y_w|x)}
- \beta\log\frac{\pi_\theta(y_l|x)}{\pi_{\text{ref}}(y_l|x)}\right)\right]
\end{equation}
\section{A slip}
Let $u \in \mathbb R$.
\begin{align} W &= (u + 1)^2 \\ &= u^2 + 1 \label{eq:wrong} \end{align}
"""
MODEL = '''import numpy as np
def dpo(chosen_logps, rejected_logps, ref_chosen_logps, ref_rejected_logps, beta=0.1):
    margin = chosen_logps - ref_chosen_logps - rejected_logps + ref_rejected_logps
    return np.logaddexp(0, -beta * margin).mean()
def twice(x):
    """It is $f(x) = 2 x$.

    And not $g(x) = 3 x$.
    """
    return 2 * x
'''


@pytest.fixture
def command(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("paper.tex").write_text(PAPER)
    Path("written_model.py").write_text(MODEL)
    return lambda line: CliRunner().invoke(app, shlex.split(line)[1:])


class Loss:
    def __init__(self, beta):
        self.beta = beta

    def __call__(self, r_w, r_l):
        return np.logaddexp(0, -self.beta * (r_w - r_l))


class Forgetful(Loss):
    def __call__(self, r_w, r_l):
        return np.logaddexp(0, r_l - r_w)


def test_code_against_a_proved_equation():
    result = audit(f"{ROOT}/examples/model.py:loss", LOSS, **QUICK)
    assert result.passed and result.proved and json.loads(result.to_json())["verdict"] == "proved"
    slip = audit(f"{ROOT}/examples/model.py:loss_with_a_slip", LOSS, **QUICK)
    assert [x.kind for x in slip.errors] == ["swap"]


def test_a_refuted_equation_fails_the_code_that_follows_it(command):
    result = audit(lambda u: u * u + 1, "paper.tex:eq:wrong", **QUICK)
    assert (result.proved, result.verdict) == (False, "refuted")
    assert [x.kind for x in result.errors] == ["equation"] and "as written" in repr(result)


def test_an_argument_may_be_an_attribute():
    assert audit(Loss(beta=0.1), LOSS, **QUICK)
    assert audit(Loss, LOSS, settings={"beta": 3}, **QUICK)
    assert not audit(Forgetful(beta=0.1), LOSS, **QUICK)
    assert "try another beta" in repr(audit(Forgetful(beta=1), LOSS, **QUICK))
    with pytest.raises(InputError, match="false at beta = -1"):
        audit(Loss(beta=-1), LOSS)


def test_the_line_that_the_message_shows_can_be_typed(command):
    first = command("derive audit written_model.py:dpo --against paper.tex:eq:dpo --dtype float64")
    assert first.exit_code == 2 and "pi_ref_y_w=exp(ref_chosen_logps)" in first.stderr
    second = command(first.stderr.splitlines()[-1])
    assert second.exit_code == 0, second.output


def test_a_mapping_is_believed():
    def loss(a, b):
        return np.logaddexp(0, 2 * (b - a))

    assert audit(loss, LOSS, mapping={"r_w": "a", r"\beta": 2}, **QUICK)
    assert not audit(loss, LOSS, mapping={"r_w": "b", "β": 2}, **QUICK)


@pytest.mark.parametrize(
    ("mapping", "message"),
    [
        ({"gamma": "r_w"}, "names gamma"),
        ({"r_w": "absent"}, "choose from r_w, r_l, beta"),
        ({"r_w": "r_l", "r_l": "r_l"}, "to one parameter"),
        ({"r_w": "print(r_w)"}, "cannot read"),
        ({"r_w": "exp("}, "cannot read"),
        ({"r_w": "exp(absent)"}, "cannot use absent"),
        ("r_w=r_l", "is a dict"),
    ],
)
def test_a_bad_mapping(mapping, message):
    with pytest.raises(InputError, match=message):
        audit(Loss(2), LOSS, mapping=mapping)


def test_an_unknown_label_lists_the_nearest():
    with pytest.raises(InputError, match="eq:loss"):
        audit(Loss(2), LOSS.replace("eq:loss", "eq:los"))


def test_a_parsed_term():
    assert audit(Loss(0.5), parse(r"\log(1 + e^{\beta (r_l - r_w)})"), **QUICK)


def test_a_chain_asks_only_for_the_names_in_its_last_line():
    x, y = real("x"), real("y")
    chain = Chain(log(exp(x + y)) - y).eq(x)
    for function in (lambda x: x, lambda t: t, lambda x, y: x, lambda a, b: a):
        assert audit(function, chain, **QUICK)
    bounded = Chain(sqrt(x**2) + y - y, given=[x > y, y > 0]).eq(x)
    assert audit(lambda x: np.abs(x), bounded, **QUICK)


class Hinge:
    r"""For a batch of size :math:`N = 2 M`, with :math:`d = x1 - x2`:

    .. math:: l = \max(0, margin - d)
    """

    margin = 0.5

    def __call__(self, input1, input2):
        return np.maximum(0, self.margin - input1 + input2)


def softmin(x):
    r"""$$s_i = \frac{\exp(-x_i)}{\sum_j \exp(-x_j)}$$"""
    weights = np.exp(x.min(-1, keepdims=True) - x)
    return weights / weights.sum(-1, keepdims=True)


def stale(x):
    """Without an r: $f(x) = \frac{x}{2}$."""
    return x / 3


def test_a_docstring_is_the_default():
    assert audit(Hinge, **QUICK).verdict == "definition" and audit(Hinge(), **QUICK)
    assert audit(softmin, **QUICK)
    assert [x.kind for x in audit(stale, **QUICK).errors] == ["factor"]


def test_a_docstring_that_has_no_file():
    def half(x):
        return x / 2

    half.__doc__ = stale.__doc__
    assert audit(half, **QUICK)


def test_a_line_chooses_among_the_formulas_of_a_docstring(command):
    line = "derive audit written_model.py:twice --dtype float64"
    assert command(line).exit_code == 0
    assert command(f"{line} --against written_model.py:8").exit_code == 1
    assert "holds no formula" in command(f"{line} --against written_model.py:1").stderr


def test_an_aside_is_not_taken_for_the_formula():
    def gate(x):
        r"""It is :math:`g(a, b) = a \otimes b`, of length :math:`M = N / 2`."""

    with pytest.raises(InputError, match="does not know the notation"):
        audit(gate)
    with pytest.raises(InputError, match="no formula in its docstring"):
        audit(Loss(2))


def documented(formula, function):
    function.__doc__ = f".. math:: {formula}"
    return function


def test_a_sum_on_the_page_is_no_mean():
    formula = r"y = \sum_{i=1}^n x_i^2"
    assert audit(documented(formula, lambda x: (x**2).sum(-1)), **QUICK)
    assert not audit(documented(formula, lambda x: (x**2).mean(-1)), **QUICK)


@pytest.mark.parametrize(
    "formula", [r"y = \sum_{i=2}^n x_i", r"y = \sum_{i=1}^{n-1} x_i", r"y_i = \sum_{j=1}^i x_j"]
)
def test_a_sum_over_part_of_an_array_is_not_taken_for_the_whole(formula):
    with pytest.raises(InputError, match="part of an array"):
        audit(documented(formula, lambda x: x.sum(-1)), **QUICK)
