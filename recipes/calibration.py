"""Fitting `doubt` to how often dev forms are really faulty."""

import torch

from recipes.held_out import score_forms
from recipes.layers import ROLES
from recipes.markup import read_records
from zhailu import Extractor
from zhailu.forms.doubt import log_odds_of_error
from zhailu.tagging.manifest import Calibration
from zhailu.tagging.tagger import Tagger


def fit_calibration(tagger: Tagger) -> Calibration:
    """Logistic regression of "faulty" on the CRF's own log-odds."""
    log_odds, faulty = [], []
    for form, layer in ROLES.items():
        _, results = score_forms(Extractor(tagger), form, read_records(form, "dev"))
        tagged = tagger.tag([result.text for result, _ in results], [layer])
        log_odds += [log_odds_of_error(record.log_probability[form]) for record in tagged]
        faulty += [float(not is_right) for _, is_right in results]
    line = torch.zeros(2, requires_grad=True)
    optimizer = torch.optim.LBFGS([line], line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        logits = line[0] * torch.tensor(log_odds) + line[1]
        value = torch.nn.functional.binary_cross_entropy_with_logits(logits, torch.tensor(faulty))
        value.backward()
        return value

    optimizer.step(loss)
    slope, intercept = (round(value, 3) for value in line.tolist())
    return Calibration(slope=slope, intercept=intercept)
