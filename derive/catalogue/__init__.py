"""The derivations that ship with derive. They use the public interface alone."""

from derive.catalogue import (
    baselines,
    beta_vae,
    collapse,
    diffusion,
    elbo,
    free_bits,
    gaussian_kl,
    gradient_variance,
    iwae,
    kl_table,
    linear_gaussian,
    log_derivative,
    mean_field,
    policy_gradient,
    preference,
    reparameterisation,
    softmax,
)

CATALOGUE = {
    module.derivation.name: module.derivation
    for module in (
        log_derivative,
        gaussian_kl,
        beta_vae,
        free_bits,
        elbo,
        reparameterisation,
        baselines,
        linear_gaussian,
        mean_field,
        gradient_variance,
        iwae,
        collapse,
        kl_table,
        softmax,
        diffusion,
        policy_gradient,
        preference,
    )
}
