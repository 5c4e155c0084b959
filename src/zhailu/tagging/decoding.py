"""One tag layer's scores to spans, for many records at once."""

from dataclasses import dataclass, field

import numpy as np

from zhailu.tagging.crf import Chains, Posterior, Scores, best_path, path_scores
from zhailu.tagging.scheme import OUTSIDE
from zhailu.tagging.vocabulary import Ids

CERTAINLY_OUTSIDE = 7.0
"""Where O leads by this much at a token and both its neighbours, the CRF is not asked."""


@dataclass(slots=True)
class Decoded:
    """A record's spans as (first token, end, label, probability), and the log-probability of its whole path."""

    spans: list[tuple[int, int, int, float]] = field(default_factory=list)
    log_probability: float = 0.0


def decode(records: list[Scores], transitions: Scores) -> list[Decoded]:
    """Only the stretches in doubt are decoded, side by side, so a long record takes no more steps than a short one."""
    decoded = [Decoded() for _ in records]
    gap = np.zeros((1, len(transitions)), dtype=np.float32)
    emissions = np.concatenate([part for record in records for part in (record, gap)])
    gaps = np.cumsum([len(record) + 1 for record in records]) - 1
    tokens = _tokens_in_doubt(emissions, gaps)
    if not len(tokens):
        return decoded

    emissions = emissions[tokens]
    chains = Chains(np.diff(np.flatnonzero(np.diff(tokens, prepend=-2, append=-2) != 1)))
    tags = best_path(emissions, transitions, chains)
    posterior = Posterior.of(emissions, transitions, chains)

    owners = np.searchsorted(gaps, tokens)
    positions = tokens - np.append(0, gaps + 1)[owners]
    for first, stop, label, probability in posterior.scored_spans(tags):
        position = int(positions[first])
        decoded[owners[first]].spans.append((position, position + stop - first, label, probability))
    log_probabilities = path_scores(emissions, transitions, chains, tags) - posterior.log_partition
    for owner, log_probability in zip(owners[chains.firsts].tolist(), log_probabilities.tolist(), strict=True):
        decoded[owner].log_probability += log_probability
    return decoded


def _tokens_in_doubt(emissions: Scores, gaps: Ids) -> Ids:
    unsure = emissions[:, OUTSIDE] - emissions[:, OUTSIDE + 1 :].max(axis=1) < CERTAINLY_OUTSIDE
    unsure[gaps] = False
    near = unsure | np.roll(unsure, 1) | np.roll(unsure, -1)
    near[gaps] = False
    return np.flatnonzero(near)
