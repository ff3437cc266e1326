"""KL terms as NumPy code has them, right and wrong."""

import math

import numpy as np


def elementwise(mu, logvar):
    return 0.5 * (mu**2 + np.exp(logvar) - 1 - logvar)


def last_axis(mean, log_var):
    return -0.5 * np.sum(1 + log_var - np.square(mean) - np.exp(log_var), axis=-1)


def images(mu, logvar):
    return elementwise(mu, logvar).sum(axis=(1, 2, 3))


def images_then_mean(mu, logvar):
    return images(mu, logvar).mean()


def total(logvar, mu):
    return float(elementwise(mu, logvar).sum())


def overall_mean(z_mean, z_log_var):
    return elementwise(z_mean, z_log_var).mean()


def per_batch(mu, logvar, beta=1.0, eps=1e-8):
    return beta * elementwise(mu, logvar).sum() / len(mu)


def flattened(mu, logvar):
    return elementwise(mu, logvar).reshape(len(mu), -1).sum(1, keepdims=True)


def of_log_sigma(mu, log_sigma):
    return 0.5 * (mu**2 + np.exp(2 * log_sigma) - 1) - log_sigma


def of_std(mu, std):
    return 0.5 * (mu**2 + std**2 - 1 - np.log(std**2 + 1e-8)).sum(-1)


def matrices_only(mu, logvar):
    _, latents = mu.shape
    return 0.5 * ((mu**2 + np.exp(logvar) - logvar).sum(1) - latents)


def twenty_latents(mu, logvar):
    return elementwise(mu.reshape(-1, 20), logvar.reshape(-1, 20)).sum(1).mean()


def scalar(mu, logvar):
    return 0.5 * (mu * mu + math.exp(logvar) - 1 - logvar)


def in_place(mu, logvar):
    mu **= 2
    mu += np.exp(logvar) - 1 - logvar
    return mu / 2


def clamped(mu, logvar):
    return elementwise(mu, np.clip(logvar, -30, 20))


def careful(mu, logvar):
    m, v = np.asarray(mu, np.float64), np.asarray(logvar, np.float64)
    series = v * v * sum(v**k / math.factorial(k + 2) for k in range(16))
    rest = np.where(np.abs(v) < 0.5, series, np.expm1(v) - v)
    return (0.5 * m * m + 0.5 * rest).astype(mu.dtype)


def negated(mu, logvar):
    return 0.5 * np.sum(1 + logvar - mu**2 - np.exp(logvar), axis=1)


def doubled(mu, logvar):
    return np.mean(mu**2 + np.exp(logvar) - 1 - logvar)


def weighted(mu, logvar, beta=4.0):
    return beta * elementwise(mu, logvar)


def slightly_scaled(mu, logvar):
    return 1.0002 * elementwise(mu, logvar)


def no_constant(mu, logvar):
    return 0.5 * (mu**2 + np.exp(logvar) - logvar).sum(-1)


def swapped(mu, logvar):
    return elementwise(logvar, mu)


def as_log_sigma(mu, logvar):
    return of_log_sigma(mu, logvar).sum()


def as_variance(mu, logvar):
    return 0.5 * (mu**2 + logvar - 1 - np.log(logvar))


def std_as_variance(mu, std):
    return 0.5 * (mu**2 + std - 1 - np.log(std))


def unsquared(mu, logvar):
    return 0.5 * (mu + np.exp(logvar) - 1 - logvar)


def half_converted(mu, logvar):
    return 0.5 * (mu**2 + np.exp(0.5 * logvar) - 1 - logvar)


def no_mean(mu, logvar):
    return 0.5 * (np.exp(logvar) - 1 - logvar)


def flipped_term(mu, logvar):
    return -0.5 * np.sum(1 + logvar + mu**2 - np.exp(logvar))


def all_at_once(mu, logvar):
    return -of_log_sigma(logvar, mu).sum(-1)


def free_bits(mu, logvar):
    return np.maximum(elementwise(mu, logvar), 0.5)


def tight_clamp(mu, logvar):
    return elementwise(mu, np.clip(logvar, -1, 1))


def wrong_branch(mu, logvar):
    return np.where(logvar > 4, logvar, elementwise(mu, logvar))


def unrelated(mu, logvar):
    return np.sin(mu * logvar) + np.abs(mu) ** 3


def constant_once(mu, logvar):
    return 0.5 * (np.sum(mu**2 + np.exp(logvar) - logvar) - 1)


def mixed_reductions(mu, logvar):
    return 0.5 * (np.mean(mu**2) + np.sum(np.exp(logvar) - 1 - logvar))


def raises_below_zero(mu, logvar):
    if (logvar < 0).any():
        raise ValueError("a variance is positive")
    return elementwise(mu, logvar)


def raises_far_out(mu, logvar):
    assert logvar.max() < 15, "too large"
    return elementwise(mu, logvar)


def misspelt(mu, logvar):
    return mu**2 + np.exp(logvar) - {"logvar": logvar}["log_var"]


def returns_nothing(mu, logvar):
    elementwise(mu, logvar)


def squeezed(mu, logvar):
    return elementwise(mu.squeeze(), logvar.squeeze()).sum(1).mean()


def keywords(*, mu, logvar, key=None, **rest):
    return elementwise(mu, logvar).sum(-1)


def needs_beta(mu, logvar, beta):
    return beta * elementwise(mu, logvar)


def fixed_batch(mu, logvar):
    return elementwise(mu, logvar).sum() / 32


def in_bits(mu, logvar):
    return elementwise(mu, logvar) / math.log(2)


def warming_up(mu, logvar, step=0):
    return min(1, step / 1000) * elementwise(mu, logvar)


def first_sample(mu, logvar):
    return elementwise(mu, logvar)[0].sum()


def pair(mu, logvar):
    return total(logvar, mu), -total(logvar, mu)


def logs(mu, logvar):
    return {"active": (np.abs(mu) > 0.1).sum(), "KLD": total(logvar, mu)}


class Model:
    def __init__(self, latents, beta=1.0):
        self.latents, self.beta = latents, beta

    def kl(self, mu, logvar):
        return total(logvar, mu)

    def weighted_kl(self, mu, logvar):
        return self.beta * total(logvar, mu)

    @staticmethod
    def static_kl(mu, logvar):
        return total(logvar, mu)

    @classmethod
    def class_kl(cls, mu, logvar):
        return cls.static_kl(mu, logvar)


class SmallModel(Model):
    def __init__(self):
        super().__init__(2)


class Posterior:
    def __init__(self, mean, logvar):
        self.mean, self.logvar = mean, logvar

    def kl(self, other=None):
        return images(self.mean, self.logvar)


model = Model(2, beta=0.5)
