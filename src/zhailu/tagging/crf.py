"""The linear-chain CRF, for decoding and training alike.

Many chains are handled at once: `emissions` has a row a token, chain after chain, and `lengths` says where they end.
A chain starts after an unseen O and ends before one. Illegal transitions have no weight at all.
Products are taken row by row, so that their sums come out the same whatever else is in the batch.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from zhailu.tagging.scheme import OUTSIDE, legal_transitions, spans_of
from zhailu.tagging.vocabulary import Ids

Scores = NDArray[np.floating]

_LOWEST_LOG_WEIGHT = -100.0
_STEPS_UNSCALED = 5
"""A product of this many of the lowest weights is still well within a double's range."""


class Chains:
    """Tokens rearranged by step, longest chain first, so that one slice holds step `t` of every chain."""

    def __init__(self, lengths: Ids) -> None:
        if not len(lengths) or lengths.min() < 1:
            raise ValueError("every chain needs a token")
        self.lengths = lengths
        self.firsts = np.cumsum(lengths) - lengths
        self.lasts = self.firsts + lengths - 1
        counts = np.cumsum(np.bincount(lengths)[::-1])[::-1][1:]
        self._edges: list[int] = [0, *np.cumsum(counts).tolist()]
        rank = np.argsort(np.argsort(-lengths, kind="stable"))
        step = np.arange(lengths.sum()) - np.repeat(self.firsts, lengths)
        self.places = np.asarray(self._edges)[step] + np.repeat(rank, lengths)
        self.opening = slice(0, len(lengths))

    def by_step(self, rows: Scores) -> Scores:
        arranged = np.empty_like(rows)
        arranged[self.places] = rows
        return arranged

    def steps(self) -> list[tuple[slice, slice]]:
        """For each step but the first: the rows of the tokens before, and the rows of its own."""
        edges = self._edges
        return [(slice(a, a + c - b), slice(b, c)) for a, b, c in zip(edges, edges[1:], edges[2:], strict=False)]

    def previous(self, values: NDArray, opening: NDArray | int) -> NDArray:
        """Each token's predecessor's value, with `opening` before each chain."""
        shifted = np.empty_like(values)
        shifted[1:] = values[:-1]
        shifted[self.firsts] = opening
        return shifted


def _constrained(transitions: Scores) -> Scores:
    return np.where(legal_transitions(len(transitions)), transitions, -np.inf).astype(transitions.dtype)


def best_path(emissions: Scores, transitions: Scores, chains: Chains) -> Ids:
    """Viterbi."""
    allowed = _constrained(transitions)
    best = chains.by_step(emissions)
    best[chains.opening] += allowed[OUTSIDE]
    steps = chains.steps()
    for before, here in steps:
        best[here] += (best[before].T[:, :, None] + allowed[:, None, :]).max(axis=0)
    tags = (best + allowed[:, OUTSIDE]).argmax(axis=1)
    for before, here in reversed(steps):
        tags[before] = (best[before] + allowed.T[tags[here]]).argmax(axis=1)
    return tags[chains.places]


def path_scores(emissions: Scores, transitions: Scores, chains: Chains, tags: Ids) -> Scores:
    """The unnormalised log-probability of each chain's tags."""
    earned = emissions[np.arange(len(tags)), tags].astype(np.float64)
    earned += _constrained(transitions)[chains.previous(tags, OUTSIDE), tags]
    return np.add.reduceat(earned, chains.firsts) + transitions[tags[chains.lasts], OUTSIDE]


@dataclass(frozen=True)
class Posterior:
    """The distribution over legal paths, from a scaled forward and backward pass."""

    chains: Chains
    forward: Scores
    backward: Scores
    weights: Scores
    moves: Scores
    log_partition: Scores

    @classmethod
    def of(cls, emissions: Scores, transitions: Scores, chains: Chains) -> Posterior:
        moves = np.exp(_constrained(transitions).astype(np.float64))
        peaks = emissions.max(axis=1, keepdims=True).astype(np.float64)
        weights = chains.by_step(np.exp(np.maximum(emissions - peaks, _LOWEST_LOG_WEIGHT)))
        steps = chains.steps()

        forward, totals = weights.copy(), np.ones((len(weights), 1))
        forward[chains.opening] *= moves[OUTSIDE]
        for n, (before, here) in enumerate(steps):
            step = forward[here]
            step *= np.vecmat(forward[before], moves)
            if n % _STEPS_UNSCALED == 0:
                step /= np.add.reduce(step, axis=1, keepdims=True, out=totals[here])
        weights /= totals

        ends = chains.places[chains.lasts]
        closing = np.vecdot(forward[ends], moves[:, OUTSIDE])
        backward = np.empty_like(forward)
        backward[ends] = moves[:, OUTSIDE] / closing[:, None]
        for before, here in reversed(steps):
            np.matvec(moves, weights[here] * backward[here], out=backward[before])

        places = chains.places
        log_partition = np.add.reduceat((np.log(totals[places]) + peaks)[:, 0], chains.firsts) + np.log(closing)
        return cls(chains, forward[places], backward[places], weights[places], moves, log_partition)

    def tag_probabilities(self) -> Scores:
        return self.forward * self.backward

    def transition_counts(self) -> Scores:
        """How often each transition is expected, for each chain."""
        before = self.chains.previous(self.forward, np.eye(len(self.moves))[OUTSIDE])
        after, lasts = self.weights * self.backward, self.chains.lasts
        pieces = map(slice, self.chains.firsts, lasts + 1, strict=True)
        counts = np.stack([before[piece].T @ after[piece] for piece in pieces]) * self.moves
        counts[:, :, OUTSIDE] += self.forward[lasts] * self.backward[lasts]
        return counts

    def scored_spans(self, tags: Ids) -> Iterator[tuple[int, int, int, float]]:
        """Each span of a path (first token, end, label), and the probability of exactly that span over all paths."""
        firsts, stops, labels = spans_of(tags)
        tokens, lasts, inside = np.arange(len(tags)), stops - 1, tags[firsts] + 1
        factors = np.where(tags == OUTSIDE, 1.0, self.moves[tags[tokens - 1], tags] * self.weights[tokens, tags])
        factors[firsts] = self.forward[firsts, tags[firsts]]
        after = np.minimum(stops, len(tags) - 1)
        running_on = self.moves[tags[lasts], inside] * self.weights[after, inside] * self.backward[after, inside]
        running_on[self.chains.lasts[np.searchsorted(self.chains.lasts, lasts)] == lasts] = 0
        probabilities = np.multiply.reduceat(factors, firsts) * (self.backward[lasts, tags[lasts]] - running_on)
        return zip(firsts.tolist(), stops.tolist(), labels.tolist(), probabilities.clip(0, 1).tolist(), strict=True)
