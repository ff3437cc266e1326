"""KL terms as JAX code has them, right and wrong."""

import jax
import jax.numpy as jnp


@jax.vmap
def mapped(mean, logvar):
    return -0.5 * jnp.sum(1 + logvar - jnp.square(mean) - jnp.exp(logvar))


@jax.jit
def guarded(mu, logvar):
    variance = jnp.exp(logvar)
    size = jnp.where(mu == 0, 0, jnp.abs(mu) ** 3 / jnp.abs(mu))
    return 0.5 * jnp.sum(size + variance - 1 - logvar, axis=-1).mean()


def as_log_sigma(mu, logvar):
    return jnp.sum(0.5 * (mu**2 + jnp.exp(2 * logvar) - 1) - logvar, axis=-1)


def through_a_helper(mu, logvar):
    return -as_log_sigma(mu, logvar / 2)


def pathwise(key, mu, sigma):
    return jax.grad(lambda m: jnp.sum((m + sigma * jax.random.normal(key, m.shape)) ** 3))(mu)


def detached(mu, logvar):
    return (jax.lax.stop_gradient(mu) ** 2 + jnp.expm1(logvar) - logvar) / 2


def stopped(key, mu, logvar):
    eps = jax.random.normal(key, mu.shape)
    code = jax.lax.stop_gradient(mu + jnp.exp(logvar / 2) * eps)
    return (code**2 - eps**2 - logvar) / 2
