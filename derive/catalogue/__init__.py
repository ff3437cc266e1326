"""The derivations that ship with derive. They use the public interface alone."""

from derive.catalogue import beta_vae, free_bits, gaussian_kl, log_derivative

CATALOGUE = {
    module.derivation.name: module.derivation
    for module in (log_derivative, gaussian_kl, beta_vae, free_bits)
}
