"""The evidence, the ELBO and the gap of the worked example, exactly and from samples."""

from typing import Any

from derive import Experiment, Observations, Quantity
from derive.catalogue.experiments.instance import CREDIT, averaged, worked_example

_DRAWS = 1_000_000
_SIZES, _REPORTED = (1, 2, 5, 10, 20, 50, 100, 200, 500), (5, 50, 500)
_OF_THE_CASE = ("elbo", "reconstruction", "kl_to_prior", "gap", "gradient_m", "elbo_variance")


def _shortfalls(ratios: Any, k: int) -> Any:
    """Unbiased draws of log p(x) − L_k, from weights divided by p(x).

    A mean r of k of them has expectation 1, so adding r − 1 to −log r removes only noise.
    """
    import numpy as np

    means = ratios.reshape(-1, k).mean(axis=1)
    return means - 1 - np.log(means)


def _draw_parts(axes: Any, exact: dict[str, Any]) -> None:
    fit, elbo, evidence = exact["reconstruction"], exact["elbo"], exact["evidence"]
    bars = [
        ("recon-\nstruction", 0, fit, "C5"),
        ("KL to\nprior", fit, elbo, "C4"),
        ("ELBO", 0, elbo, "C0"),
        ("gap", elbo, evidence, "C1"),
        ("log\np(x)", 0, evidence, "C2"),
    ]
    for place, (_, start, end, colour) in enumerate(bars):
        axes.bar(place, end - start, bottom=start, color=colour)
        height = f"{end - start:+.2f}".replace("-", "−")
        axes.text(place, min(start, end) - 0.1, height, ha="center", va="top", size=8)
    axes.set_xticks(range(len(bars)), [bar[0] for bar in bars], size=7.5)
    axes.set(ylim=(elbo - 0.9, 0), ylabel="nats", title="ELBO + gap = log p(x)")


def _draw_samples(axes: Any, exact: dict[str, Any], one_sample: Any) -> None:
    import numpy as np

    heights, edges = np.histogram(one_sample, 60, (-25, 0))
    axes.stairs(heights / (len(one_sample) * np.diff(edges)), edges, fill=True, color="0.8")
    axes.axvline(exact["elbo"], color="C0", label="ELBO")
    axes.axvline(exact["evidence"], color="C2", linestyle="--", label="log p(x)")
    axes.set(xlabel="estimate", ylabel="density", title="The one-sample ELBO")
    axes.legend(loc="upper left", handlelength=1.2)


def _draw_bounds(axes: Any, exact: dict[str, Any], shortfalls: dict[int, Any]) -> None:
    axes.axhline(exact["evidence"], color="C2", linestyle="--", label="log p(x)")
    axes.axhline(exact["elbo"], color="C0", label="ELBO")
    bounds = [exact["evidence"] - shortfalls[k].mean() for k in _SIZES]
    axes.plot(_SIZES, bounds, "o-", color="C1", label="$L_k$")
    axes.set(xscale="log", xlabel="k", title="The bound from k samples")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.legend(loc="center right")


def _run(formulas: Any, seed: int) -> Observations:
    import numpy as np

    case = worked_example()
    exact = {name: getattr(formulas, f"linear_gaussian_{name}")(*case) for name in _OF_THE_CASE}
    exact["evidence"] = evidence = formulas.linear_gaussian_evidence(*case.model)
    in_log_s = formulas.linear_gaussian_gradient_log_s(*case.model, case.m, np.log(case.s))

    noise = np.random.default_rng(seed).standard_normal((_DRAWS, len(case.m)))
    noise = np.asfortranarray(noise)  # NumPy is slow along a short contiguous axis
    parts = np.array_split(case.m + case.s * noise, 100)  # each fits in the cache
    fits = np.concatenate([formulas.linear_gaussian_log_likelihood(*case.model, z) for z in parts])
    weights = np.concatenate([formulas.linear_gaussian_log_weight(*case, z) for z in parts])
    one_sample, centred = fits - exact["kl_to_prior"], (fits - exact["reconstruction"])[:, None]
    ratios, deviation = np.exp(weights - evidence), fits.std(ddof=1)
    shortfalls = {k: _shortfalls(ratios, k) for k in _SIZES}

    def draw(figure: Any) -> None:
        left, middle, right = figure.subplots(1, 3, width_ratios=(1.3, 1, 1))
        _draw_parts(left, exact)
        _draw_samples(middle, exact, one_sample)
        _draw_bounds(right, exact, shortfalls)

    quantities = [
        Quantity(
            "log_evidence",
            "log p(x)",
            float(evidence),
            float(evidence + np.log(ratios.mean())),
            float(ratios.std() / ratios.mean() / _DRAWS**0.5),
        ),
        averaged("elbo", "ELBO", exact["elbo"], weights),
        averaged("reconstruction", "Reconstruction term", exact["reconstruction"], fits),
        averaged("kl_to_prior", "KL to the prior", exact["kl_to_prior"], fits - weights),
        averaged("kl_to_posterior", "KL to the posterior", exact["gap"], evidence - weights),
        averaged(
            "gradient_m",
            "Reconstruction gradient in m",
            exact["gradient_m"],
            centred * noise / case.s,
        ),
        averaged(
            "gradient_log_s", "Reconstruction gradient in log s", in_log_s, centred * (noise**2 - 1)
        ),
        Quantity(
            "one_sample_sd",
            "One-sample ELBO: standard deviation",
            float(np.sqrt(exact["elbo_variance"])),
            float(deviation),
            float((centred**2).std() / (2 * deviation * _DRAWS**0.5)),
        ),
        averaged(
            "share_above", "Share of those samples above log p(x)", None, one_sample > evidence
        ),
        *(
            averaged(f"shortfall_at_{k}", f"log p(x) − L(k) at k = {k}", None, shortfalls[k])
            for k in _REPORTED
        ),
    ]
    return Observations(
        quantities,
        draw,
        "Left: the reconstruction term less the KL to the prior is the ELBO. The gap up to "
        "log p(x) is another KL, that to the posterior. Middle: the ELBO bounds log p(x), but a "
        "one-sample estimate of it often lies above. Right: averaging k weights closes the gap.",
    )


experiment = Experiment(
    "worked-example",
    "A worked example",
    _run,
    note=f"{CREDIT} The sampled values come from {_DRAWS:,} draws from q.",
    needs=[
        f"linear_gaussian_{name}"
        for name in ("evidence", *_OF_THE_CASE, "gradient_log_s", "log_likelihood", "log_weight")
    ],
)
