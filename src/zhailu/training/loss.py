"""The CRF's loss, against labelled tags or a teacher's distribution over paths."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from zhailu.tagging.crf import Chains, Posterior, Scores
from zhailu.tagging.scheme import OUTSIDE
from zhailu.tagging.vocabulary import Ids

_IMPOSSIBLE = -1e4


@dataclass(frozen=True, slots=True)
class Target:
    """All that a CRF can learn from one chain: each tag's probability and each transition's count.

    Where some labels were not looked for, there are no counts, and `tags` is 1 for each tag that may be right.
    """

    tags: Scores
    transitions: Scores | None

    @classmethod
    def labelled(cls, tags: Ids, tag_count: int) -> Target:
        path = np.concatenate(([OUTSIDE], tags, [OUTSIDE]))
        transitions = np.zeros((tag_count, tag_count), dtype=np.float16)
        np.add.at(transitions, (path[:-1], path[1:]), 1)
        return cls(np.eye(tag_count, dtype=np.float16)[tags], transitions)

    @classmethod
    def partly_labelled(cls, tags: Ids, tag_count: int, unsought: list[int]) -> Target:
        possible = np.eye(tag_count, dtype=np.float16)[tags]
        possible[np.ix_(tags == OUTSIDE, unsought)] = 1
        return cls(possible, None)


class _LogPartition(torch.autograd.Function):
    """Its gradients are the posterior's expectations, so autograd need not walk the chain."""

    @staticmethod
    def forward(context: Any, emissions: Tensor, transitions: Tensor, chains: Chains) -> Tensor:
        context.posterior = Posterior.of(emissions.numpy(force=True), transitions.numpy(force=True), chains)
        return emissions.new_tensor(context.posterior.log_partition.sum())

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        (gradient,), posterior = gradients, context.posterior
        tags, transitions = posterior.tag_probabilities(), posterior.transition_counts().sum(axis=0)
        return gradient * gradient.new_tensor(tags), gradient * gradient.new_tensor(transitions), None


def crf_loss(emissions: Tensor, transitions: Tensor, targets: list[Target]) -> Tensor:
    """The cross-entropy over whole paths, summed over the chains; for labelled tags, the negative log-likelihood."""
    chains = Chains(np.array([len(target.tags) for target in targets]))
    tags = emissions.new_tensor(np.concatenate([target.tags for target in targets]))
    counted = torch.as_tensor(np.repeat([target.transitions is not None for target in targets], chains.lengths))
    loss = _LogPartition.apply(emissions, transitions, chains)
    if counts := [target.transitions for target in targets if target.transitions is not None]:
        earned = (tags * emissions)[counted].sum()
        loss = loss - earned - (emissions.new_tensor(np.sum(counts, axis=0, dtype=np.float32)) * transitions).sum()
    if lengths := [len(target.tags) for target in targets if target.transitions is None]:
        possible = emissions.masked_fill(tags == 0, _IMPOSSIBLE)[~counted]
        loss = loss - _LogPartition.apply(possible, transitions, Chains(np.array(lengths)))
    return loss


def softmax_loss(emissions: Tensor, targets: list[Target]) -> Tensor:
    """For a network without a CRF."""
    tags = emissions.new_tensor(np.concatenate([target.tags for target in targets]))
    return -(emissions.log_softmax(dim=1) + tags.log()).logsumexp(dim=1).sum()
