"""Matplotlib figures in the report's style. The same drawing gives the same bytes."""

from collections.abc import Callable
from io import BytesIO
from typing import Any

import matplotlib.style
from matplotlib.figure import Figure
from matplotlib.rcsetup import cycler

from derive.crosscheck.outcomes import Picture

# Okabe and Ito's colours, which stay apart for colour-blind readers.
_COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#555555"]
_STYLE: dict[Any, Any] = {
    "figure.figsize": (6.45, 2.6),  # inches: the width of the text, so that nothing is scaled
    "figure.constrained_layout.use": True,
    "font.family": ["STIXGeneral", "DejaVu Sans"],  # both come with Matplotlib
    "mathtext.fontset": "stix",
    "font.size": 9.5,
    "axes.titlesize": 10,
    "legend.fontsize": 8.5,
    "xtick.labelsize": 8.5,
    "ytick.labelsize": 8.5,
    "legend.frameon": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.prop_cycle": cycler(color=_COLOURS),
    "lines.linewidth": 1.3,
    "lines.markersize": 4,
    "savefig.dpi": 200,
    "pdf.fonttype": 42,
    "svg.hashsalt": "derive",
}


def render(draw: Callable[[Any], None]) -> Picture:
    with matplotlib.style.context(_STYLE, after_reset=True):
        figure, pdf, svg = Figure(), BytesIO(), BytesIO()
        draw(figure)
        figure.savefig(pdf, format="pdf", metadata={"CreationDate": None})
        with matplotlib.rc_context({"figure.constrained_layout.use": False}):
            figure.set_layout_engine(None)  # it keeps the layout that the PDF was given
        figure.savefig(svg, format="svg", metadata={"Date": None})
    return Picture(pdf.getvalue(), svg.getvalue())
