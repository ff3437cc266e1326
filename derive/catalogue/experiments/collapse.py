"""The error of the linear β-VAE against β, and where its dimension collapses."""

from typing import Any

from derive import Experiment, Observations, Quantity

_VARIANCES = (4, 1, 0.25, 0.0625)
_WEIGHTS = (0.5, 1, 2, 4)
_NOISE = 0.25


def _draw_errors(axes: Any, formulas: Any) -> None:
    import numpy as np

    weights = np.geomspace(2**-4, 2**6, 401)
    for lam in _VARIANCES:
        [line] = axes.plot(weights, formulas.beta_vae_mse(lam, weights, _NOISE))
        colour, threshold = line.get_color(), lam / _NOISE
        axes.plot(threshold, formulas.beta_vae_mse(lam, threshold, _NOISE), "o", color=colour)
        axes.text(weights[-1], 1.12 * lam, f"λ = {lam:g}", color=colour, ha="right", va="bottom")
    axes.set(xlabel="β", ylabel="MSE at the optimum", title=f"The error, at σ² = {_NOISE:g}")
    axes.set(xscale="log", yscale="log", ylim=(0.012, 8))


def _draw_boundary(axes: Any, formulas: Any) -> None:
    import numpy as np

    grid = np.geomspace(2**-3, 2**5, 201)
    ratio, weight = np.meshgrid(grid, grid)
    rate = formulas.beta_vae_kl(ratio * _NOISE, weight, _NOISE)
    levels = np.arange(0, 3.5, 0.5)
    levels[0] = 1e-9  # so that a KL of 0 stays blank
    bands = axes.contourf(ratio, weight, rate, levels, cmap="Blues")
    axes.figure.colorbar(bands, ax=axes, label="KL at the optimum, in nats", format="%.1f")
    axes.plot(grid, grid, color="black")
    axes.text(0.06, 0.92, "collapsed: β ≥ λ/σ²", transform=axes.transAxes, va="top")
    axes.text(0.62, 0.42, "alive", transform=axes.transAxes)
    axes.set(xscale="log", yscale="log", xlabel="λ/σ²", ylabel="β", title="The boundary")


def _run(formulas: Any, seed: int) -> Observations:
    def draw(figure: Any) -> None:
        errors, boundary = figure.subplots(1, 2)
        _draw_errors(errors, formulas)
        _draw_boundary(boundary, formulas)
        for axis in (errors.xaxis, errors.yaxis, boundary.xaxis, boundary.yaxis):
            axis.set_major_formatter("{x:g}")

    weights = ", ".join(f"{weight:g}" for weight in _WEIGHTS)
    quantities = [
        Quantity(
            f"mse_at_variance_{lam:g}",
            f"MSE for λ = {lam:g} at β = {weights}",
            formulas.beta_vae_mse(lam, _WEIGHTS, _NOISE).tolist(),
        )
        for lam in _VARIANCES
    ]
    counts = formulas.live_dimensions(_VARIANCES, _WEIGHTS, _NOISE).tolist()
    quantities.append(Quantity("live_dimensions", f"Live dimensions at β = {weights}", counts))
    return Observations(
        quantities,
        draw,
        "Left: the error is βσ² whatever λ is, until the dimension collapses (dot); from there on "
        "it is the whole variance λ. Right: the KL falls to zero on the line β = λ/σ², and stays "
        "there above it.",
    )


experiment = Experiment(
    "collapse",
    "Where dimensions collapse",
    _run,
    note=f"Four coordinates of different variances λ share a decoder with σ² = {_NOISE:g}. As β "
    "rises they collapse one by one, the weakest first.",
    needs=["beta_vae_mse", "beta_vae_kl", "live_dimensions"],
)
