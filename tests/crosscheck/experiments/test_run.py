import json
import os
import shutil
from dataclasses import replace

import numpy as np
import pytest

from derive import Chain, Derivation, Experiment, Formula, Observations, Quantity, pipeline, real
from derive.report.pdf import compile_pdf

x = real("x")
square = Chain(x * x).eq(x**2)
PICTURE = "derivations-figure-1.pdf"


def with_experiment(run, needs=(), chain=square):
    experiment = Experiment("trial", "A trial", run, "A note, 100%.", needs)
    formulas = [Formula("square", [x], chain)]
    return Derivation("d", "D", [chain], formulas, remarks=["A remark."], experiments=[experiment])


def squares(formulas, seed):
    draws = formulas.square(np.random.default_rng(seed).normal(1 / 3, 0.01, 400))

    def draw(figure):
        figure.subplots().hist(draws)
        figure.suptitle("σ² ∇ ‖x‖ $L_k$")

    quantities = [
        Quantity("ninth", "x² at 1/3", formulas.square(1 / 3), draws.mean(), draws.std() / 20),
        Quantity("several", "Three squares", formulas.square([1, 2, np.inf])),
    ]
    return Observations(quantities, draw, "Squares & more.")


def process_id(formulas, seed):
    return Observations([Quantity("id", "The process", os.getpid())])


def outcome_of(derivation):
    report = pipeline.run([derivation]).report
    (view,) = report.sections[0].experiments
    assert report.passed == (not view.failure)
    return view.outcome


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    out = tmp_path_factory.mktemp("report")
    assert pipeline.run([with_experiment(squares)], out, seed=3).report.passed
    return out


def test_every_format_shows_the_quantities_the_picture_and_the_remarks(folder):
    (derivation,) = json.loads((folder / "results.json").read_bytes())["derivations"]
    (experiment,) = derivation["experiments"]
    assert experiment["quantities"]["ninth"]["exact"] == (1 / 3) ** 2
    assert experiment["quantities"]["several"] == {"label": "Three squares", "exact": [1, 4, None]}
    assert (folder / experiment["picture"]).read_bytes().startswith(b"%PDF")
    for name, picture in (("derivations.tex", PICTURE), ("index.html", "data:image/svg+xml")):
        text = (folder / name).read_text(encoding="utf-8")
        assert all(part in text for part in ("0.111111111", "A remark.", "Squares", picture))


def test_a_worker_and_this_process_give_the_same_bytes(folder, tmp_path):
    pipeline.run([with_experiment(lambda *given: squares(*given))], tmp_path, seed=3)
    assert contents(tmp_path) == contents(folder)
    assert outcome_of(with_experiment(process_id)).quantities[0].exact != os.getpid()


def test_a_stale_picture_goes_and_other_files_stay(folder, tmp_path):
    out = shutil.copytree(folder, tmp_path / "again")
    (out / "derivations-figure-mine.pdf").touch()
    pipeline.run([replace(with_experiment(squares), experiments=())], out)
    assert [path.name for path in out.glob("*figure*")] == ["derivations-figure-mine.pdf"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdfTeX")
def test_the_latex_builds_without_its_pictures(folder):
    pdf, log = compile_pdf((folder / "derivations.tex").read_text(encoding="utf-8"))
    assert pdf.startswith(b"%PDF") and "Overfull" not in log


@pytest.mark.parametrize(
    ("run", "failure"),
    [
        (lambda formulas, seed: 1 / 0, "ZeroDivisionError"),
        (lambda formulas, seed: None, "must return Observations"),
        (lambda formulas, seed: Observations([Quantity("a", "A")]), "has no value"),
        (lambda formulas, seed: Observations([Quantity("a", "A", np.nan)]), "is NaN"),
        (lambda formulas, seed: Observations([Quantity("a", "A", [1, 2], 1)]), "in shape"),
        (lambda formulas, seed: Observations([Quantity("a", "A", 1)] * 2), "two quantities"),
        (lambda formulas, seed: Observations(draw=lambda figure: figure.no), "AttributeError"),
    ],
)
def test_trouble_fails_the_experiment_and_the_run(run, failure):
    assert failure in outcome_of(with_experiment(run)).failure


def test_a_needed_formula_is_borrowed_from_the_catalogue_once_proved(monkeypatch):
    def run(formulas, seed):
        return Observations([Quantity("a", "A", formulas.cube(formulas.square(2)))])

    own = with_experiment(run, needs=["square", "cube"])
    for end, failure in ((x**3, ""), (x**4, "no proved formula is named cube")):
        chain = Chain(x * x * x).eq(end)
        other = Derivation("other", "Other", [chain], [Formula("cube", [x], chain)])
        monkeypatch.setattr("derive.catalogue.CATALOGUE", {"other": other})
        outcome = outcome_of(own)
        assert outcome.failure == failure
        assert [quantity.exact for quantity in outcome.quantities] == ([] if failure else [64])
