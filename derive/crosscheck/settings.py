"""The constants of a run, fixed before anything is measured."""

SAMPLES = 2**20  # for each expectation
DIGITS = 50  # of mpmath's values
# A closed form is cheap, and on a border its square root halves the digits of a rounding error.
CLOSED_FORM_DIGITS = 4 * DIGITS
REQUIRED_DIGITS = 30  # that must agree
FALSE_ALARM_RATE = 1e-6  # the chance that any Monte Carlo check of a run fails a right formula
TIMEOUT = 60  # seconds for one check
EXPERIMENT_TIMEOUT = 120
SYMPY_SECONDS = 10  # of the processor's time, for SymPy to derive one result
