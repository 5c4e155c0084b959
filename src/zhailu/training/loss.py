"""The CRF's loss, against labelled tags or a teacher's distribution over paths."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from zhailu.tagging.crf import Chains, Posterior, Scores
from zhailu.tagging.scheme import OUTSIDE
from zhailu.tagging.vocabulary import Ids


@dataclass(frozen=True, slots=True)
class Target:
    """All that a CRF can learn from one chain: each tag's probability and each transition's count."""

    tags: Scores
    transitions: Scores

    @classmethod
    def labelled(cls, tags: Ids, tag_count: int) -> "Target":
        path = np.concatenate(([OUTSIDE], tags, [OUTSIDE]))
        transitions = np.zeros((tag_count, tag_count), dtype=np.float16)
        np.add.at(transitions, (path[:-1], path[1:]), 1)
        return cls(np.eye(tag_count, dtype=np.float16)[tags], transitions)


class _LogPartition(torch.autograd.Function):
    """Its gradients are the posterior's expectations, so autograd need not walk the chain."""

    @staticmethod
    def forward(context: Any, emissions: Tensor, transitions: Tensor, chains: Chains) -> Tensor:
        context.posterior = Posterior.of(emissions.detach().numpy(), transitions.detach().numpy(), chains)
        return emissions.new_tensor(context.posterior.log_partition.sum())

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor, None]:
        (gradient,), posterior = gradients, context.posterior
        tags, transitions = posterior.tag_probabilities(), posterior.transition_counts()
        return gradient * gradient.new_tensor(tags), gradient * gradient.new_tensor(transitions), None


def crf_loss(emissions: Tensor, transitions: Tensor, targets: list[Target]) -> Tensor:
    """The cross-entropy over whole paths, summed over the chains; for labelled tags, the negative log-likelihood."""
    chains = Chains(np.array([len(target.tags) for target in targets]))
    tags = emissions.new_tensor(np.concatenate([target.tags for target in targets]))
    counts = emissions.new_tensor(np.sum([target.transitions for target in targets], axis=0, dtype=np.float32))
    return _LogPartition.apply(emissions, transitions, chains) - (tags * emissions).sum() - (counts * transitions).sum()
