"""Code for the loss of paper.tex, to be audited. It needs only NumPy.

python -m derive audit examples/model.py:loss --against examples/paper.tex:eq:loss
python -m derive audit examples/model.py:loss_with_a_slip --against examples/paper.tex:eq:loss
python -m derive audit examples/model.py:PreferenceLoss --map r_w=chosen --map r_l=rejected
"""

import numpy as np


def loss(r_w, r_l, beta):
    return np.logaddexp(0, -beta * (r_w - r_l)).mean()


def loss_with_a_slip(r_w, r_l, beta):
    """Wrong: it prefers the worse answer."""
    return np.logaddexp(0, -beta * (r_l - r_w)).mean()


class PreferenceLoss:
    r"""The same as a module, with its formula in its docstring.

    .. math:: L = \log(1 + e^{-\beta (r_w - r_l)})
    """

    def __init__(self, beta=0.1):
        self.beta = beta

    def __call__(self, chosen, rejected):
        return np.logaddexp(0, -self.beta * (chosen - rejected)).mean()
