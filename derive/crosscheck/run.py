"""Every check of a run, in order."""

from collections.abc import Callable, Sequence

from derive.codegen import proved_formulas
from derive.crosscheck.outcomes import Check
from derive.results import DerivationResult


def cross_check(
    results: Sequence[DerivationResult],
    source: str,
    seed: int = 0,
    progress: Callable[[str], None] = lambda message: None,
) -> dict[str, tuple[Check, ...]]:
    """Check each proved formula's function in `source` at its points. Keyed by derivation."""
    from derive.crosscheck.referee import Referee

    formulas = {result.derivation.name: proved_formulas(result) for result in results}
    points = sum(len(formula.points) for listed in formulas.values() for formula in listed)
    referee = Referee(source, seed, points)
    checks = {}
    for name, listed in formulas.items():
        found: list[Check] = []
        for formula in listed:
            progress(f"cross-checking {formula.name}")
            found += [check for point in formula.points for check in referee.check(formula, point)]
        checks[name] = tuple(found)
    return checks
