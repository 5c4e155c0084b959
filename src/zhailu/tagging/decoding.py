"""One tag layer's scores to spans, for many records at once."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from zhailu.tagging.crf import Chains, Posterior, Scores, best_path, path_scores
from zhailu.tagging.scheme import OUTSIDE, is_inside
from zhailu.tagging.vocabulary import Ids

HOPELESS = -7.0
"""A span is not considered if, against O in its place, its log-odds are below this whatever its neighbours are."""

_EVEN_ODDS = np.log(0.5)
_UNITS = 64
"""Log-odds are summed as whole numbers of 1/64, so that no rounding depends on the rest of a batch."""
_BETWEEN_RECORDS = 1e5


@dataclass(slots=True)
class Decoded:
    """A record's spans as (first token, end, label, probability), and the log-probability of its whole path."""

    spans: list[tuple[int, int, int, float]] = field(default_factory=list)
    log_probability: float = 0.0


class Decoder:
    """Only the stretches that a span could cover are decoded, side by side, so a long record takes few steps."""

    def __init__(self, transitions: Scores) -> None:
        self.transitions = transitions
        tags = np.arange(len(transitions))
        begin, inside, free = tags[1::2], tags[2::2], tags[~is_inside(tags)]
        # For each label, the most that transitions can give a span beyond what they would give O in its place.
        self._each_step = transitions[inside, inside] - transitions[OUTSIDE, OUTSIDE]
        entering = (transitions[:, begin] - transitions[:, [OUTSIDE]]).max(axis=0)
        second = np.maximum(transitions[begin, inside] - transitions[inside, inside], 0)
        leaving = (transitions[1:, free] - transitions[OUTSIDE, free]).max(axis=1).reshape(-1, 2).max(axis=1)
        self._once = entering + second + leaving
        self._gap = np.where(tags == OUTSIDE, _BETWEEN_RECORDS, 0).astype(np.float32)[None]

    def decode(self, records: list[Scores]) -> list[Decoded]:
        decoded = [Decoded() for _ in records]
        emissions = np.concatenate([part for record in records for part in (record, self._gap)])
        gaps = np.cumsum([len(record) + 1 for record in records]) - 1
        possible = self._may_be_in_a_span(emissions)
        possible[gaps] = False
        if not len(tokens := np.flatnonzero(possible)):
            return decoded

        opens = np.flatnonzero(~possible[tokens - 1])
        chains = Chains(np.append(opens[1:], len(tokens)) - opens)
        emissions = emissions[tokens]
        posterior = Posterior.of(emissions, self.transitions, chains)
        tags, log_probabilities = self._best_path(emissions, posterior)

        owners = np.searchsorted(gaps, tokens)
        positions, owned_by = (tokens - np.append(0, gaps + 1)[owners]).tolist(), owners.tolist()
        for first, stop, label, probability in posterior.scored_spans(tags):
            decoded[owned_by[first]].spans.append((positions[first], positions[stop - 1] + 1, label, probability))
        for first, log_probability in zip(opens.tolist(), log_probabilities.tolist(), strict=True):
            decoded[owned_by[first]].log_probability += log_probability
        return decoded

    def _may_be_in_a_span(self, emissions: Scores) -> NDArray[np.bool_]:
        """The best span through each token, from running sums: its best start so far plus its best end to come."""
        odds = np.ascontiguousarray(emissions.T)
        odds = odds[1:] - odds[OUTSIDE]
        sums = ((odds[1::2] + self._each_step[:, None]) * _UNITS).astype(np.int64).cumsum(axis=1)
        starts = ((odds[::2] + self._once[:, None]) * _UNITS).astype(np.int64) - sums
        best = np.maximum.accumulate(starts, axis=1) + np.maximum.accumulate(sums[:, ::-1], axis=1)[:, ::-1]
        return best.max(axis=0) > HOPELESS * _UNITS

    def _best_path(self, emissions: Scores, posterior: Posterior) -> tuple[Ids, Scores]:
        """Each token's likeliest tag makes the best path if that path is more likely than not. Otherwise Viterbi."""
        chains, tags = posterior.chains, posterior.tag_probabilities().argmax(axis=1)
        log_probabilities = path_scores(emissions, self.transitions, chains, tags) - posterior.log_partition
        if (unsure := log_probabilities <= _EVEN_ODDS).any():
            tokens = np.repeat(unsure, chains.lengths)
            tags[tokens] = best_path(emissions[tokens], self.transitions, Chains(chains.lengths[unsure]))
            log_probabilities = path_scores(emissions, self.transitions, chains, tags) - posterior.log_partition
        return tags, log_probabilities
