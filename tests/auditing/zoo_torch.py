"""KL terms as PyTorch code has them, right and wrong."""

import torch
from torch import nn
from torch.distributions import Normal, kl_divergence


def textbook(mu, logvar):
    return -0.5 * torch.sum(1 + logvar - mu.pow(2) - logvar.exp())


def methods_only(mu, logvar):
    return (mu.pow(2) + logvar.exp() - 1 - logvar).mul(0.5).sum(1, keepdim=True)


def latent_diffusion(mean: torch.Tensor, logvar: torch.Tensor) -> torch.Tensor:
    logvar = torch.clamp(logvar, -30.0, 20.0)
    return 0.5 * torch.sum(mean**2 + logvar.exp() - 1.0 - logvar, dim=[1, 2, 3])


def distributions(mu, logvar):
    return kl_divergence(Normal(mu, (0.5 * logvar).exp()), Normal(0, 1)).sum(-1).mean()


def in_place(mu, logvar):
    return mu.pow_(2).add_(logvar.exp()).mul_(-1).add_(1).add_(logvar).sum().mul_(-0.5)


def item(mu, logvar):
    return textbook(mu.float(), logvar.float()).item() / mu.size(0)


def single_only(mu, logvar):
    return (0.5 * (mu**2 + logvar.exp() - 1 - logvar)) @ torch.ones(mu.shape[-1])


def through_norm(mu, logvar):
    return 0.5 * (torch.sqrt(mu * mu) ** 2 + logvar.exp() - 1 - logvar)


def detached(mu, logvar):
    return textbook(mu.detach(), logvar)


class Loss(nn.Module):
    def __init__(self, beta=1.0):
        super().__init__()
        self.beta = beta

    def forward(self, z_mu, z_log_var):
        terms = 1 + z_log_var - z_mu**2 - z_log_var.exp()
        return self.beta * torch.mean(-0.5 * terms.flatten(1).sum(1))


class LearntPrior(nn.Module):
    def __init__(self):
        super().__init__()
        self.centre = nn.Parameter(torch.zeros(16))

    def forward(self, mu, logvar):
        return textbook(mu - self.centre, logvar.expand_as(mu - self.centre))


module, heavy_module = Loss(), Loss(beta=0.25)


def variance_as_scale(mu, logvar):
    return kl_divergence(Normal(mu, logvar.exp()), Normal(0, 1))


def negated(mu, logvar):
    return 0.5 * torch.mean(1 + logvar - mu.pow(2) - logvar.exp())


def sampled(mu, logvar):
    q = Normal(mu, (logvar / 2).exp())
    z = q.rsample()
    return (q.log_prob(z) - Normal(0.0, 1.0).log_prob(z)).sum(1)


def sampled_too_wide(mu, logvar):
    return sampled(mu, 2 * logvar)
