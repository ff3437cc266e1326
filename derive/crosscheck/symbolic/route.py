"""One result, derived by SymPy from its first line and compared with its last."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain as chained
from itertools import islice

import sympy

from derive.crosscheck.nodes import Expression
from derive.crosscheck.outcomes import Rederivation
from derive.crosscheck.points import Setting
from derive.crosscheck.referee import Referee
from derive.crosscheck.settings import SYMPY_SECONDS
from derive.crosscheck.symbolic.context import BeyondSympyError, Context, Point, breaks
from derive.crosscheck.symbolic.counterexamples import counterexample, described, on_example
from derive.crosscheck.symbolic.maxima import Search, real_at
from derive.crosscheck.symbolic.relations import holds, tidy
from derive.crosscheck.symbolic.values import Evaluation
from derive.engine.workers.limits import end_after
from derive.errors import InputError
from derive.language.binding import contains
from derive.language.chains import Chain
from derive.language.claims import Claim, declarations
from derive.language.derivations import Formula, Maximum
from derive.language.logic import relation
from derive.language.matrix_meaning import has_matrices
from derive.language.symbols import as_symbol
from derive.language.terms import BINDERS, Term, as_term

_FIRST_PROBES, _MOST_PROBES = 2, 12
_MATRICES = "this route takes no vectors or matrices"


def of_chain(chain: Chain, maxima: Sequence[Maximum], seconds: float) -> Rederivation:
    """In a worker. `maxima` are those that the chain's derivation declares."""
    return _attempt(lambda: _chain(chain, maxima))


def of_maximum(formula: Formula, seconds: float) -> Rederivation:
    """In a worker."""
    return _attempt(lambda: _maximum(formula))


def _attempt(work: Callable[[], Rederivation]) -> Rederivation:
    end_after(SYMPY_SECONDS)  # of the processor, so that a busy machine changes nothing
    sympy.core.random.seed(0)
    try:
        return work()
    except (BeyondSympyError, InputError) as error:
        return Rederivation("could not", reason=str(error))
    except MemoryError:
        raise
    except Exception as error:  # SymPy gives up in many ways
        return Rederivation("could not", reason=f"it stopped with {type(error).__name__}")


def _chain(chain: Chain, maxima: Sequence[Maximum]) -> Rederivation:
    if has_matrices(*chain.lines, *chain.given):
        raise BeyondSympyError(_MATRICES)
    whole = Claim(chain.start, chain.relation, chain.end, chain.given)
    # The ends of 0 < t ≤ 1 say nothing.
    is_sandwich = chain.relation != "=" and not whole.formula.free
    found = [_claim(claim, maxima) for claim in (chain.claims if is_sandwich else [whole])]
    return next((one for one in found if one.outcome != "derived"), None) or replace(
        found[-1],
        working=tuple(line for one in found for line in one.working),
        operations=tuple(sorted({name for one in found for name in one.operations})),
    )


def _claim(claim: Claim, maxima: Sequence[Maximum]) -> Rederivation:
    evaluation = Evaluation(context := Context([claim.formula], claim.facts))
    lhs, rhs = (evaluation.value(side).xreplace(context.solved) for side in (claim.lhs, claim.rhs))
    if any(side.has(sympy.nan, sympy.zoo, sympy.AccumBounds) for side in (lhs, rhs)):
        raise BeyondSympyError("it finds a side to be undefined")
    bounded = [one for one in maxima if as_term(one.objective) is claim.lhs]
    peaks: list[Point] = []
    if bounded and claim.relation == "<=" and claim.rhs.free.isdisjoint(bounded[0].over):
        with suppress(BeyondSympyError):
            search = Search(evaluation, bounded[0])
            if search.first_miss(lhs, rhs) is None:
                return _at_maximum(evaluation, search, claim.lhs, claim.rhs)
            peaks = [peak for _, peak in search.winners if context.allows(peak)]
    # A few points first: `simplify` can accept what is false, or search long for what is not there.
    probes = context.points(_MOST_PROBES)
    first = chained(peaks, islice(probes, _FIRST_PROBES))
    failure = counterexample(claim, context, lhs, rhs, first)
    facts = [fact.xreplace(context.solved) for fact in context.conditions]
    difference = sympy.S.Zero if lhs == rhs else rhs - lhs if "<" in claim.relation else lhs - rhs
    if difference.has(sympy.Sum):  # equal sums may differ in the names of their indices
        difference = difference.replace(lambda part: isinstance(part, sympy.Sum), _renamed)
    if not failure and not holds(difference, claim.relation.replace("<", ">"), facts):
        failure = counterexample(claim, context, lhs, rhs, probes) or on_example(claim)
        if not failure:
            is_equation = claim.relation == "="
            aim = "reduce the difference to 0" if is_equation else "find the difference's sign"
            raise BeyondSympyError(f"it did not {aim}")
    working = _shown(evaluation, claim.lhs, lhs)
    if contains(claim.rhs, *BINDERS, "kl"):
        working += _shown(evaluation, claim.rhs, rhs)
    return Rederivation(
        "failed" if failure else "derived",
        tuple((equation,) for equation in dict.fromkeys(working)),
        _used(evaluation),
        str(claim.rhs),
        str(tidy(lhs)),
        failure,
    )


def _renamed(total: Expression) -> Expression:
    index = sympy.Symbol(f"index {total.function.count(sympy.Sum)}", integer=True)
    return total.xreplace({total.variables[0]: index})


def _maximum(formula: Formula) -> Rederivation:
    chain, maximum = formula.chain, formula.maximum
    assert maximum is not None
    objective = as_term(maximum.objective)
    name = objective if maximum.observed is None else as_term(maximum.observed)
    over = {as_symbol(x): ends for x, ends in maximum.over.items()}
    arguments = [as_symbol(x) for x in formula.arguments]
    terms = [objective, name, chain.end, *over, *arguments]
    if has_matrices(*terms) or any(x.data.indices for x in [*over, *arguments]):
        raise BeyondSympyError(_MATRICES)
    signs = [x > 0 for x, (lower, _) in over.items() if lower > 0]
    context = Context(terms, [*declarations(*terms), *chain.hypotheses, *signs])
    evaluation = Evaluation(context)
    search = Search(evaluation, maximum)
    observed, result = (evaluation.value(x).xreplace(context.solved) for x in (name, chain.end))
    if (peak := search.first_miss(observed, result)) is None:
        return _at_maximum(evaluation, search, name, chain.end)
    setting = Setting(formula, [peak[context.symbols[x]] for x in arguments])
    (measured,) = Referee("", 0, 1).at_maximum(formula, setting)
    value, claimed = real_at(observed, peak), real_at(result, peak)
    place = described(context, peak, arguments)
    if context.unused or not breaks(measured, "=", claimed, contains(chain.end, "decimal")):
        raise BeyondSympyError(f"it missed the maximum{place}")
    reason = f"SymPy gives {float(value):.12g}{place}, but the formula is {float(claimed):.12g}"
    used = _used(evaluation, "diff", "solve")
    return Rederivation("failed", (), used, str(chain.end), f"{float(value):.12g}", reason)


def _at_maximum(evaluation: Evaluation, search: Search, name: Term, result: Term) -> Rederivation:
    working = [
        tuple(one for pair in [(name, value), *place] for one in _shown(evaluation, *pair))
        for place, value in search.regimes
    ]
    values = "; ".join(str(tidy(value)) for _, value in search.regimes)
    used = _used(evaluation, "diff", "solve")
    return Rederivation("derived", tuple(filter(None, working)), used, str(result), values)


def _used(evaluation: Evaluation, *others: str) -> tuple[str, ...]:
    return tuple(sorted({*evaluation.operations, *others, "simplify"}))


def _shown(evaluation: Evaluation, side: Term, value: Expression) -> list[Term]:
    """`side = value`, unless that says nothing or derive cannot write it."""
    with suppress(InputError):
        if (term := evaluation.term(tidy(value))) is not side and side.op != "number":
            return [relation(side, "=", term)]
    return []
