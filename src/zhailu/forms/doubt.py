"""The chance that a form has a wrong or missing value."""

import math

from zhailu.tagging.manifest import Calibration

REVIEW_FROM = 0.3
"""A form with this much doubt needs review."""
SURE_FROM = 0.9
"""A value with a lower score is shown as doubtful."""


def log_odds_of_error(log_probability: float) -> float:
    """From the CRF's log-probability that every tag is right, which counts what was left untagged too."""
    log_probability = min(max(log_probability, -30.0), -1e-4)
    return math.log(-math.expm1(log_probability)) - log_probability


def estimate_doubt(log_probability: float, calibration: Calibration) -> float:
    log_odds = calibration.slope * log_odds_of_error(log_probability) + calibration.intercept
    return round((1 + math.tanh(log_odds / 2)) / 2, 3)
