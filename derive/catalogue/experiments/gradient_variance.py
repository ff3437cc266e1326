"""Gradient estimators in the worked example, as D grows, and on a fast wave."""

from typing import Any

from derive import Experiment, Observations, Quantity
from derive.catalogue.experiments.instance import CREDIT, Instance, averaged, worked_example

_DRAWS, _SWEEP_DRAWS = 400_000, 50_000
_SIZES, _CODE_SIZE, _SCALE = (8, 64, 512, 2048), 3, 0.6
_LABELS = {
    "pathwise": "pathwise",
    "score": "score",
    "mean_baseline": "score, baseline E[f]",
    "best_baseline": "score, best baseline",
}
_DRAWN = ("pathwise", "score", "mean_baseline")


class _Estimators:
    """The exact total variance of each estimator, and draws of it in (m, log s)."""

    def __init__(self, formulas: Any, case: Instance, noise: Any) -> None:
        import numpy as np

        # A row for each coordinate, since NumPy is slow along a short last axis.
        s, noise = case.s, np.ascontiguousarray(noise.T)
        f0 = formulas.linear_gaussian_log_likelihood(*case.model, case.m)
        g, A = formulas.linear_gaussian_gradient_m(*case), case.W.T @ case.W / case.sigma2
        self.gradient, self.best = g, formulas.best_score_baseline(f0, g, A, s)
        step = s[:, None] * noise
        self.values = f0 + g @ step - (A @ step * step).sum(axis=0) / 2
        self.scores, slopes = np.vstack([noise / s[:, None], noise**2 - 1]), g[:, None] - A @ step
        self.exact = {"pathwise": formulas.pathwise_variance(g, A, s)}
        self.draws = {"pathwise": np.vstack([slopes, step * slopes])}
        mean = formulas.quadratic_mean(f0, g, A, s)
        for name, c in (("score", 0), ("mean_baseline", mean), ("best_baseline", self.best)):
            self.exact[name] = formulas.score_variance(f0, g, A, s, c)
            self.draws[name] = (self.values - c) * self.scores

    def squares(self, name: str) -> Any:
        """Their mean is the sampled total variance."""
        return sum((row - row.mean()) ** 2 for row in self.draws[name])

    def best_baseline(self) -> Quantity:
        weights = (self.scores**2).sum(axis=0)
        ratio = weights @ self.values / weights.sum()
        linearised = ratio + weights * (self.values - ratio) / weights.mean()
        return averaged("best_baseline", "The best baseline", self.best, linearised)


def _model_of_size(size: int, random: Any) -> Instance:
    import numpy as np

    W = random.standard_normal((size, _CODE_SIZE))
    W /= np.linalg.norm(W, axis=0)
    x = W @ random.standard_normal(_CODE_SIZE) + random.standard_normal(size)
    return Instance(W, np.zeros(size), 1.0, x, W.T @ x, np.full(_CODE_SIZE, _SCALE))


def _draw_distributions(axes: Any, found: _Estimators) -> None:
    import numpy as np

    for name in _DRAWN:
        counts, edges = np.histogram(found.draws[name][1], 80, (-60, 70))
        axes.stairs(counts / (_DRAWS * np.diff(edges)), edges, baseline=None, linewidth=1.3)
    axes.axvline(found.gradient[1], color="black", linestyle=":", linewidth=0.9)
    axes.set(yscale="log", xlabel="estimate of the gradient in $m_2$", ylabel="density")
    axes.set(title="One sample, in the worked example", xlim=(-60, 70), ylim=(1e-4, 0.2))


def _draw_sweep(axes: Any, sweep: list[_Estimators]) -> None:
    for name in _DRAWN:
        [line] = axes.plot(_SIZES, [found.exact[name] for found in sweep], label=_LABELS[name])
        sampled = [found.squares(name).mean() for found in sweep]
        axes.plot(_SIZES, sampled, "o", color=line.get_color())
    axes.set(xscale="log", yscale="log", xlabel="D", ylabel="total variance", xticks=_SIZES)
    axes.set(title="As the data grow")
    axes.minorticks_off()
    axes.xaxis.set_major_formatter("{x:g}")
    axes.legend()


def _compare(formulas: Any, seed: int) -> Observations:
    import numpy as np

    random, case = np.random.default_rng(seed), worked_example()
    found = _Estimators(formulas, case, random.standard_normal((_DRAWS, len(case.m))))
    noise = random.standard_normal((_SWEEP_DRAWS, _CODE_SIZE))
    sweep = [_Estimators(formulas, _model_of_size(size, random), noise) for size in _SIZES]

    def draw(figure: Any) -> None:
        left, right = figure.subplots(1, 2)
        _draw_distributions(left, found)
        _draw_sweep(right, sweep)

    quantities = [
        averaged(
            f"variance_{name}", f"Total variance: {label}", found.exact[name], found.squares(name)
        )
        for name, label in _LABELS.items()
    ]
    quantities.append(found.best_baseline())
    quantities += (
        averaged(
            f"{name}_at_{size}", f"D = {size}: {_LABELS[name]}", one.exact[name], one.squares(name)
        )
        for name in _DRAWN
        for size, one in zip(_SIZES, sweep, strict=True)
    )
    return Observations(
        quantities,
        draw,
        "Left: all three estimators have the true gradient (dotted) as their mean, but the score "
        "estimators have long tails. Right: lines are exact and dots are sampled. Only the plain "
        "score estimator's variance grows with D, about as D².",
    )


def _wave(formulas: Any, seed: int) -> Observations:
    import numpy as np

    z = np.random.default_rng(seed).standard_normal(_DRAWS)
    return Observations(
        [
            averaged(f"wave_{name}", f"Variance: {name}", exact(), (draws - draws.mean()) ** 2)
            for name, exact, draws in (
                ("pathwise", formulas.wave_pathwise_variance, 10 * np.cos(10 * z)),
                ("score", formulas.wave_score_variance, z * np.sin(10 * z)),
            )
        ]
    )


estimators = Experiment(
    "estimators",
    "The estimators side by side",
    _compare,
    note=f"{CREDIT} It gives the first five rows. The others sweep D at K = {_CODE_SIZE}, with "
    f"random unit columns of W, σ² = 1, s = {_SCALE:g}, x drawn from the model and m = Wᵀ(x − b).",
    needs=[
        "quadratic_mean",
        "pathwise_variance",
        "score_variance",
        "best_score_baseline",
        "linear_gaussian_log_likelihood",
        "linear_gaussian_gradient_m",
    ],
)

reversal = Experiment(
    "wave",
    "The order reversed",
    _wave,
    note="For f = sin 10z the slope is ten times as large as the value, so the estimator that "
    "uses the slope is the noisier.",
    needs=["wave_pathwise_variance", "wave_score_variance"],
)
