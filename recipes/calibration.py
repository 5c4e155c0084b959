"""Fitting `doubt` to how often dev forms are really faulty."""

from copy import copy

import torch

from recipes.held_out import score_forms
from recipes.layers import ROLES
from recipes.markup import read_records
from zhailu import Extractor
from zhailu.tagging.manifest import Calibration
from zhailu.tagging.tagger import Tagger


def fit_calibration(tagger: Tagger) -> Calibration:
    """Logistic regression of "faulty" on the CRF's own log-odds."""
    plain = copy(tagger)
    plain.manifest = tagger.manifest.changed(calibration=Calibration())
    results = [pair for form in ROLES for pair in score_forms(Extractor(plain), form, read_records(form, "dev"))[1]]
    log_odds = torch.tensor([result.doubt for result, _ in results]).logit(eps=5e-4)
    faulty = torch.tensor([float(not is_right) for _, is_right in results])
    line = torch.zeros(2, requires_grad=True)
    optimizer = torch.optim.LBFGS([line], line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        logits = line[0] * log_odds + line[1]
        value = torch.nn.functional.binary_cross_entropy_with_logits(logits, faulty)
        value.backward()
        return value

    optimizer.step(loss)
    slope, intercept = (round(value, 3) for value in line.tolist())
    return Calibration(slope=slope, intercept=intercept)
