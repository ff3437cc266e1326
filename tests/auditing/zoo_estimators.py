"""Estimators of the gradient in mu of E[x³] for x ~ N(mu, sigma²), which is 3(mu² + sigma²)."""

import numpy as np


def pathwise(mu, sigma, eps):
    return 3 * (mu + sigma * eps) ** 2


def score(mu, sigma, noise):
    return (mu + sigma * noise) ** 3 * noise / sigma


def averaged(mu, sigma, eps):
    return np.mean(pathwise(mu, sigma, eps))


def summed(mu, sigma, eps):
    return np.sum(pathwise(mu, sigma, eps))


def global_noise(mu, sigma):
    return pathwise(mu, sigma, np.random.randn(*mu.shape))


def shared_noise(mu, sigma):
    return pathwise(mu, sigma, np.random.randn())


def with_generator(mu, sigma, rng):
    return 3 * rng.normal(mu, sigma) ** 2


def many_draws(mu, sigma, n=100, seed=0):
    return np.mean(3 * np.random.default_rng(seed).normal(float(mu), float(sigma), n) ** 2)


def leave_one_out(mu, sigma, eps):
    f = (mu + sigma * eps) ** 3
    return (f - (f.sum() - f) / (len(f) - 1)) * eps / sigma


def same_sample_baseline(mu, sigma, eps):
    f = (mu + sigma * eps) ** 3
    return (f - f.mean()) * eps / sigma


def forgets_sigma(mu, sigma, eps):
    return (mu + sigma * eps) ** 3 * eps


def clipped(mu, sigma, eps):
    return np.clip(pathwise(mu, sigma, eps), -20, 20)


def ascending(mu, sigma, eps):
    return -score(mu, sigma, eps)


def heavy_tailed(mu, sigma, eps):
    return 3 * (mu**2 + sigma**2) * np.exp(4 * eps - 8)


def sometimes_raises(mu, sigma, eps):
    if eps.max() > 4:
        raise FloatingPointError("an outlier")
    return pathwise(mu, sigma, eps)


def slightly_large(mu, sigma, eps):
    return 1.03 * averaged(mu, sigma, eps)


def images(mu, sigma):
    return global_noise(mu, sigma).sum(axis=(1, 2, 3))


def counted(mu, sigma, rng, n):
    return 3 * rng.normal(mu, sigma, n) ** 2


def sometimes_nan(mu, sigma, eps):
    return pathwise(mu, sigma, eps) + 0 * np.sqrt(eps + 3)


def drowned(mu, sigma, eps):
    return 1e6 * eps - pathwise(mu, sigma, eps)
