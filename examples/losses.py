"""Losses as they stand in training code, to be audited. They need only NumPy.

python -m derive audit examples/losses.py:kl --against kl_standard_normal
python -m derive audit examples/losses.py:kl_mixed_up --against kl_standard_normal
python -m derive audit examples/losses.py:kl_images --against kl_standard_normal --dtype float16
python -m derive audit examples/losses.py:reinforce --against score_gradient_normal
python -m derive audit examples/losses.py:logistic_loss --against examples/losses.py:softplus
"""

import numpy as np

from derive import Chain, exp, log, real


def kl(mu, logvar):
    """The textbook line. It is right, but loses its digits near posterior collapse."""
    return np.mean(-0.5 * np.sum(1 + logvar - mu**2 - np.exp(logvar), axis=-1))


def kl_mixed_up(mu, logvar):
    """Wrong: this is the formula for log σ."""
    return np.sum(0.5 * (mu**2 + np.exp(2 * logvar) - 1) - logvar, axis=-1)


def kl_images(mu, logvar):
    """Right for images in float32, but not for video or in float16."""
    logvar = np.clip(logvar, -30, 20)
    return 0.5 * np.sum(mu**2 + np.exp(logvar) - 1 - logvar, axis=(1, 2, 3))


def reinforce(mu, sigma, eps):
    """The gradient in mu of E[x³]. It is biased: each sample is part of its own baseline."""
    reward = (mu + sigma * eps) ** 3
    return np.mean((reward - reward.mean()) * eps / sigma)


def logistic_loss(x):
    return np.logaddexp(0, -x)


# A formula of your own. The audit proves it, and compares with its last line.
x = real("x")
softplus = Chain(-log(1 / (1 + exp(-x)))).eq(log(1 + exp(-x)), "the log of a reciprocal")
