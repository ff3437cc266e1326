"""One linear Gaussian model with its data point and encoder, and sampled values to report."""

import json
from importlib.resources import files
from typing import Any, NamedTuple

from derive import Quantity

CREDIT = (
    "The instance, with D = 6 and K = 3, is the worked example of Jefxiong's tutorial on the ELBO "
    "and reparameterisation."
)


class Instance(NamedTuple):
    """In the order of the emitted functions' arguments."""

    W: Any
    b: Any
    sigma2: Any
    x: Any
    m: Any
    s: Any

    @property
    def model(self) -> tuple[Any, ...]:
        return self.W, self.b, self.sigma2, self.x


def worked_example() -> Instance:
    import numpy as np

    text = files("derive.catalogue.experiments").joinpath("linear_gaussian.json").read_bytes()
    values = json.loads(text)
    return Instance(*(np.asarray(values[name]) for name in Instance._fields))


def averaged(name: str, label: str, exact: Any, draws: Any) -> Quantity:
    """The exact value, if there is one, beside the mean of independent draws."""
    error = draws.std(axis=0, ddof=1) / len(draws) ** 0.5
    known = None if exact is None else exact.tolist()
    return Quantity(name, label, known, draws.mean(axis=0).tolist(), error.tolist())
