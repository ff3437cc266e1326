"""The gaps that two diagonal encoders leave in the worked example."""

from typing import Any

from derive import Experiment, Observations, Quantity
from derive.catalogue.experiments.instance import CREDIT, averaged, worked_example

_DRAWS = 200_000


def _run(formulas: Any, seed: int) -> Observations:
    import numpy as np

    case = worked_example()
    mean = formulas.linear_gaussian_posterior_mean(*case.model)
    covariance = formulas.linear_gaussian_posterior_covariance(*case.model)
    precision, evidence = np.linalg.inv(covariance), formulas.linear_gaussian_evidence(*case.model)
    noise = np.random.default_rng(seed).standard_normal((_DRAWS, len(mean)))
    quantities = []
    for name, label, variances, gap in (
        ("marginal", "the posterior's", np.diag(covariance), formulas.marginal_variances_gap),
        ("best", "the best", 1 / np.diag(precision), formulas.mean_field_gap),
    ):
        s = np.sqrt(variances)
        draws = evidence - formulas.linear_gaussian_log_weight(
            *case.model, mean, s, mean + s * noise
        )
        quantities += [
            Quantity(f"{name}_variances", f"{label.capitalize()} variances", variances.tolist()),
            averaged(f"gap_at_{name}", f"Gap with {label} variances", gap(mean, precision), draws),
        ]
    return Observations(quantities)


experiment = Experiment(
    "two-gaps",
    "The two gaps in the worked example",
    _run,
    note=f"{CREDIT} Both encoders have the posterior's mean. The sampled gaps come from "
    f"{_DRAWS:,} draws.",
    needs=[
        "mean_field_gap",
        "marginal_variances_gap",
        "linear_gaussian_posterior_mean",
        "linear_gaussian_posterior_covariance",
        "linear_gaussian_evidence",
        "linear_gaussian_log_weight",
    ],
)
