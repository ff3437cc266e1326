"""The array libraries. Code is written in NumPy's words, and a target respells it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from derive.codegen.helpers import eager, linear_algebra, scalars, traced, wide
from derive.errors import InputError


@dataclass(frozen=True)
class Target:
    name: str
    imports: str
    types: str  # defines Floats, and ArrayLike if it is not imported
    special: str  # the import of the special functions
    texts: tuple[str, ...]  # of its helpers; a later definition replaces an earlier one
    prefix: str = "np"
    renamed: Mapping[str, str] = field(default_factory=dict)
    templates: Mapping[str, str] = field(default_factory=dict)  # in place of the printer's

    @property
    def takes_gradients(self) -> bool:
        return self.name != "numpy"

    def respell(self, code: str) -> str:
        def own(found: re.Match[str]) -> str:
            return self.renamed.get(found[0], re.sub(r"^np\b", self.prefix, found[0]))

        return re.sub(r"\b(?:np|special)(?:\.\w+)+", own, code)

    def helpers_for(self, code: str) -> list[str]:
        """The text of each helper that `code` needs, directly or through another."""
        helpers, used, pending = self._helpers, set[str](), [code]
        while pending:
            found = set(re.findall(r"\b_\w+", pending.pop())) & set(helpers) - used
            used |= found
            pending += [helpers[name] for name in found]
        return [text for name, text in helpers.items() if name in used]

    @cached_property
    def _helpers(self) -> dict[str, str]:
        texts = [text.strip() + "\n" for whole in self.texts for text in whole.split("\n\n\n")]
        found = {re.findall(r"def (\w+)", text)[0]: self.respell(text) for text in texts}
        return {name: found[name] for name in ("_floats", "_result", *found)}


_GAMMAS = {"special.gamma": "_gamma", "special.beta": "_beta"}
_TRACED = (scalars.TEXT, linear_algebra.TEXT, wide.TEXT, traced.SHARED)

NUMPY = Target(
    "numpy",
    imports="import numpy as np\nfrom numpy.typing import ArrayLike, NDArray",
    types="Floats = NDArray[np.floating]",
    special="from scipy import special",
    texts=(scalars.TEXT, linear_algebra.TEXT, wide.TEXT, eager.TEXT),
)
TORCH = Target(
    "torch",
    imports="import torch",
    types="Floats = torch.Tensor\nArrayLike = torch.Tensor | float",
    special="from torch import special",
    texts=(*_TRACED, traced.TORCH),
    prefix="torch",
    renamed={
        **_GAMMAS,
        "np.broadcast_arrays": "torch.broadcast_tensors",
        "np.expand_dims": "torch.unsqueeze",
        "np.linalg.solve": "_solve_each",
        "np.euler_gamma": "0.5772156649015329",
    },
    templates={
        "everywhere": "torch.unsqueeze(torch.unsqueeze({}, -1), -1)",
        "diagonal": "torch.linalg.diagonal({})",
        "identity": "torch.eye({}, **_kind({}))",
        "ones": "torch.ones({}, **_kind({}))",
        "zeros": "torch.zeros({}, **_kind({}))",
        "arange": "torch.arange({}, {}, **_kind({}))",
    },
)
JAX = Target(
    "jax",
    imports="import jax\nimport jax.numpy as jnp\nfrom jax.typing import ArrayLike",
    types="Floats = jax.Array",
    special="from jax.scipy import special",
    texts=(*_TRACED, traced.JAX),
    prefix="jnp",
    renamed=_GAMMAS,
)
TARGETS = {target.name: target for target in (NUMPY, TORCH, JAX)}


def target_named(name: object) -> Target:
    if not isinstance(name, str) or name not in TARGETS:
        raise InputError(f"unknown target {name!r}; choose from {', '.join(TARGETS)}")
    return TARGETS[name]
