"""The emitted DPO loss against SciPy, and as what an audit holds code against."""

import numpy as np
from scipy import special

from derive import audit, formulas


def margin(policy_chosen, policy_rejected, reference_chosen, reference_rejected, beta):
    return beta * ((policy_chosen - reference_chosen) - (policy_rejected - reference_rejected))


def test_the_loss_and_its_gradient_far_from_the_reference():
    pair = np.float32([[-10, -900, -20], [-12, -20, -170], [-11, -21, -20], [-11, -21, -20]])
    h = margin(*pair.astype(float), 0.5)
    np.testing.assert_allclose(formulas.dpo_loss(*pair, 0.5), -special.log_expit(h), 1e-6)
    np.testing.assert_allclose(formulas.dpo_gradient(*pair, 0.5), -special.expit(-h) / 2, 1e-6)


def test_an_audit_finds_a_forgotten_reference():
    def right(policy_chosen, policy_rejected, reference_chosen, reference_rejected, beta):
        h = margin(policy_chosen, policy_rejected, reference_chosen, reference_rejected, beta)
        return np.logaddexp(0, -h)

    def wrong(policy_chosen, policy_rejected, reference_chosen, reference_rejected, beta):
        return right(policy_chosen, policy_rejected, reference_chosen, reference_chosen, beta)

    assert audit(right, "dpo_loss", dtypes=["float32"])
    assert "value" in {error.kind for error in audit(wrong, "dpo_loss", dtypes=["float32"]).errors}
