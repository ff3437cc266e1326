"""The derivations that ship with derive. They use the public interface alone."""

from derive.catalogue import (
    beta_vae,
    collapse,
    free_bits,
    gaussian_kl,
    kl_table,
    log_derivative,
    reparameterisation,
)

CATALOGUE = {
    module.derivation.name: module.derivation
    for module in (
        log_derivative,
        gaussian_kl,
        beta_vae,
        free_bits,
        reparameterisation,
        collapse,
        kl_table,
    )
}
