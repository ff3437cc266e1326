import functools
import sys

import numpy as np
import pytest

from derive import InputError, audit

QUICK = {"dtypes": ["float64"]}


@pytest.mark.parametrize(
    "name",
    [
        "scalar",
        "keywords",
        "of_log_sigma",
        "pair",
        "logs",
        "model.kl",
        "Model.kl",
        "Model.static_kl",
        "Model.class_kl",
        "SmallModel.weighted_kl",
        "Posterior.kl",
    ],
)
def test_a_correct_function_passes_in_each_form(zoo, name):
    result = zoo(name, **QUICK)
    assert result.passed, result
    assert not result.measurements


def test_another_order_of_parameters_is_pointed_out(zoo):
    assert "(logvar, mu), is swapped" in " ".join(x.message for x in zoo("total", **QUICK).findings)
    assert "swapped" not in repr(zoo("elementwise", **QUICK))


def test_a_misleading_name_is_a_warning(only):
    result = audit(lambda mu, std: (mu**2 + np.expm1(std) - std) / 2, "kl_standard_normal")
    assert result.passed
    assert "takes std for a log-variance" in only(result, "convention").message


@pytest.mark.parametrize(
    ("name", "further"),
    [
        ("needs_beta", {}),
        ("weighted", {}),
        ("Model.weighted_kl", {}),
        ("Model.weighted_kl", {"latents": 2}),
        ("SmallModel.weighted_kl", {}),
    ],
)
def test_a_setting_reaches_a_parameter_a_constructor_or_an_attribute(zoo, name, further):
    assert zoo(name, settings={"beta": 1, **further}, **QUICK)
    (error,) = zoo(name, settings={"beta": 3, **further}).errors
    assert "beta = 3" in error.message


def test_a_missing_attribute_says_how_to_give_it(zoo):
    result = zoo("Model.weighted_kl")
    assert "'beta'" in result.errors[0].example.raised
    assert "--set" in repr(result)


class Loss:
    def kl(self, mu, logvar, beta=1):
        return beta * (mu**2 + np.expm1(logvar) - logvar) / 2

    def __call__(self, mu, logvar):
        return self.kl(mu, logvar)


@pytest.mark.parametrize("function", [Loss, Loss(), Loss.kl, functools.partial(Loss().kl, beta=1)])
def test_callables_are_taken_as_objects_too(function):
    assert audit(function, "kl_standard_normal", **QUICK)


@pytest.mark.parametrize(("name", "output"), [("pair", 1), ("pair", "-1"), ("logs", "active")])
def test_another_output_can_be_chosen(zoo, name, output):
    assert not zoo(name, output=output)


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("needs_beta", {}, r"takes \(mu, logvar, beta\).*--set"),
        ("elementwise", {"settings": {"beta": 1}}, "no parameter beta"),
        ("SmallModel.kl", {"settings": {"bta": 1}}, "no parameter or attribute bta"),
        ("Model", {}, "name one of its methods"),
        ("math", {}, "not a function"),
        ("nothing", {}, "has no nothing"),
        ("logs", {"output": "kl"}, "choose from active, KLD"),
        ("elementwise", {"output": 1}, "it has one"),
        ("elementwise", {"shape": (0, 2)}, "positive integers"),
        ("elementwise", {"dtypes": ["int8"]}, "unknown dtype"),
        ("elementwise", {"library": "cupy"}, "unknown library"),
        ("elementwise", {"constants": ["sigma"]}, "unknown parameter 'sigma'; choose from mu"),
        ("elementwise", {"samples": 0}, "samples is"),
    ],
)
def test_bad_input_is_named(zoo, name, options, words):
    with pytest.raises(InputError, match=words):
        zoo(name, **options)


ANNOTATED = """
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    import numpy.typing as npt
    from numpy import ndarray

def kl(mu: ndarray, logvar: npt.NDArray[np.float64]) -> ndarray | float:
    return (mu**2 + np.expm1(logvar) - logvar) / 2

class Loss:
    def __init__(self, weights: ndarray | None = None): ...
    def __call__(self, mu: ndarray, logvar: ndarray) -> ndarray:
        return kl(mu, logvar)

@dataclass
class Posterior:
    mu: ndarray
    logvar: ndarray
    def kl(self) -> ndarray:
        return kl(self.mu, self.logvar)

loss = Loss()
"""


@pytest.mark.parametrize("name", ["kl", "Loss", "loss", "Posterior.kl"])
def test_annotations_may_name_what_only_a_type_checker_imports(tmp_path, name):
    # Python 3.14 defers annotations by itself.
    future = "" if sys.version_info >= (3, 14) else "from __future__ import annotations"
    (tmp_path / "annotated.py").write_text(future + ANNOTATED)
    assert audit(f"{tmp_path / 'annotated.py'}:{name}", "kl_standard_normal", **QUICK)
