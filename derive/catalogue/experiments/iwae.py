"""The importance-weighted bounds of two states, and the noise in the encoder's gradient."""

from typing import Any

from derive import Experiment, Observations, Quantity

_CHANCE = 0.1
_OBSERVED, _ENCODER_MEAN = 2.0, 0.0
_SIZES = (1, 4, 16, 64, 256)
_BATCHES, _RUNS = 32, 1024


def _two_states(formulas: Any, seed: int) -> Observations:
    bounds = (formulas.two_state_bound_1, formulas.two_state_bound_2, formulas.two_state_bound_3)
    values = [float(bound(_CHANCE)) for bound in bounds]
    run = formulas.two_state_run(_CHANCE, [1, 2, 3]).tolist()
    quantities = [
        Quantity("two_state_bounds", "L(1), L(2), L(3)", values),
        Quantity("two_state_run", "One run: R(1), R(2), R(3)", run),
    ]
    return Observations(quantities)


def _gradients(formulas: Any, noise: Any) -> Any:
    """For each row of noise, the gradient in m of the log of its mean weight."""
    import numpy as np

    weights = np.exp(formulas.unit_model_log_weight(_OBSERVED, _ENCODER_MEAN, noise))
    slopes = formulas.unit_model_log_weight_gradient(_OBSERVED, _ENCODER_MEAN, noise)
    return np.average(slopes, axis=1, weights=weights)


def _signal_to_noise(formulas: Any, seed: int) -> Observations:
    import numpy as np

    random = np.random.default_rng(seed)
    runs = np.array(
        [
            [_gradients(formulas, random.standard_normal((_RUNS, k))) for _ in range(_BATCHES)]
            for k in _SIZES
        ]
    )
    signal, noise = runs.mean(axis=(1, 2)), runs.std(axis=(1, 2))
    ratio = signal / noise
    errors = (runs.mean(axis=2) / runs.std(axis=2)).std(axis=1, ddof=1) / np.sqrt(_BATCHES)

    def draw(figure: Any) -> None:
        parts, quotient = figure.subplots(1, 2)
        parts.plot(_SIZES, noise, "s-", color="C1", label="standard deviation")
        parts.plot(_SIZES, signal, "o-", color="C2", label="mean")
        parts.set(title="The gradient in m")
        quotient.errorbar(_SIZES, ratio, 2 * errors, fmt="o-", label="measured")
        quotient.plot(_SIZES, ratio[0] / np.sqrt(_SIZES), "--", color="grey", label="as 1/√k")
        quotient.set(title="Signal-to-noise ratio")
        for axes in (parts, quotient):
            axes.set(xscale="log", yscale="log", xlabel="k", xticks=_SIZES)
            axes.minorticks_off()
            axes.xaxis.set_major_formatter("{x:g}")
            axes.yaxis.set_major_formatter("{x:g}")
            axes.legend()

    quantities = [
        Quantity(f"snr_at_{k}", f"Signal-to-noise ratio at k = {k}", None, float(r), float(error))
        for k, r, error in zip(_SIZES, ratio, errors, strict=True)
    ]
    return Observations(
        quantities,
        draw,
        "Left: more draws shrink the gradient's mean faster than its noise. Right: so their "
        "ratio falls. The bars span two standard errors each way.",
    )


two_state_figures = Experiment(
    "two-states",
    "The bounds and one run, in figures",
    _two_states,
    note=f"The example of two states, at r = {_CHANCE:g}, where log p(x) = 0.",
    needs=["two_state_bound_1", "two_state_bound_2", "two_state_bound_3", "two_state_run"],
)

signal_to_noise = Experiment(
    "signal-to-noise",
    "The encoder's gradient fades into its noise",
    _signal_to_noise,
    note=f"In the Gaussian example, at x = {_OBSERVED:g} and m = {_ENCODER_MEAN:g}, each of "
    f"{_BATCHES * _RUNS:,} runs differentiates the logarithm of an average of k weights in m. "
    "The ratio is the mean over the runs divided by their standard deviation.",
    needs=["unit_model_log_weight", "unit_model_log_weight_gradient"],
)
