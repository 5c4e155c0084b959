"""The CRF against enumerating every path."""

from itertools import pairwise, product

import numpy as np
import pytest
import torch

from zhailu.tagging.crf import Chains, Posterior, best_path, path_scores
from zhailu.tagging.decoding import Decoder
from zhailu.training.loss import Target, crf_loss

NAMES = ["O", "B-x", "I-x", "B-y", "I-y"]
LENGTHS = [3, 1, 5, 2, 5]


def is_legal(path):
    names = ["O", *(NAMES[tag] for tag in path)]
    return all(after[0] != "I" or before[2:] == after[2:] for before, after in pairwise(names))


def spans(path):
    found = []
    for n, tag in enumerate(path):
        if NAMES[tag][0] == "B":
            found.append([n, n + 1, "xy".index(NAMES[tag][2])])
        elif NAMES[tag][0] == "I":
            found[-1][1] = n + 1
    return [tuple(span) for span in found]


def every_path(emissions, transitions):
    """Each legal path's score, as torch scalars so that gradients can be compared too."""
    paths = [path for path in product(range(5), repeat=len(emissions)) if is_legal(path)]
    tags = torch.tensor(paths)
    framed = torch.nn.functional.pad(tags, (1, 1))
    emissions, transitions = torch.as_tensor(emissions), torch.as_tensor(transitions)
    scores = emissions[torch.arange(len(emissions)), tags].sum(1) + transitions[framed[:, :-1], framed[:, 1:]].sum(1)
    return paths, scores


@pytest.fixture(params=range(5))
def problem(request):
    rng = np.random.default_rng(request.param)
    return [rng.normal(0, 2, (length, 5)) for length in LENGTHS], rng.normal(0, 1.5, (5, 5))


def test_best_path_and_likelihood(problem):
    records, transitions = problem
    chains, emissions = Chains(np.array(LENGTHS)), np.concatenate(records)
    tags = best_path(emissions, transitions, chains)
    likelihoods = (
        path_scores(emissions, transitions, chains, tags) - Posterior.of(emissions, transitions, chains).log_partition
    )
    for record, found, likelihood in zip(records, np.split(tags, chains.firsts[1:]), likelihoods, strict=True):
        paths, scores = every_path(record, transitions)
        assert tuple(found) == paths[scores.argmax()]
        assert likelihood == pytest.approx(scores.log_softmax(0).max().item())


@pytest.mark.parametrize("certain", [False, True])
def test_span_probabilities(problem, certain):
    records, transitions = problem
    if certain:  # The middle of a record is then never decoded.
        records.append(np.concatenate([records[3], np.tile([20.0, 0, 0, 0, 0], (3, 1)), records[1]]))
    for record, decoded in zip(records, Decoder(transitions).decode(records), strict=True):
        paths, scores = every_path(record, transitions)
        chances = scores.softmax(0).tolist()
        assert [span[:3] for span in decoded.spans] == spans(paths[scores.argmax()])
        assert decoded.log_probability == pytest.approx(np.log(max(chances)), abs=1e-3)
        for *span, probability in decoded.spans:
            expected = sum(chance for path, chance in zip(paths, chances, strict=True) if tuple(span) in spans(path))
            assert probability == pytest.approx(expected, abs=1e-3)


def test_loss_and_its_gradients(problem):
    records, transitions = problem
    emissions = torch.tensor(np.concatenate(records), requires_grad=True)
    transitions = torch.tensor(transitions, requires_grad=True)
    expected, targets = 0, []
    for record in emissions.split(LENGTHS):
        paths, scores = every_path(record, transitions)
        expected = expected - scores.log_softmax(0)[len(paths) // 2]
        targets.append(Target.labelled(np.array(paths[len(paths) // 2]), 5))
    loss = crf_loss(emissions, transitions, targets)
    assert loss.item() == pytest.approx(expected.item())
    torch.testing.assert_close(*(torch.autograd.grad(value, (emissions, transitions)) for value in (loss, expected)))


def test_loss_against_a_teacher_is_the_cross_entropy_over_paths(problem):
    records, transitions = problem
    student, teacher = records[2], records[4]
    posterior = Posterior.of(teacher, transitions.T, Chains(np.array([5])))
    target = Target(posterior.tag_probabilities(), posterior.transition_counts())
    expected = -(
        every_path(teacher, transitions.T)[1].softmax(0) * every_path(student, transitions)[1].log_softmax(0)
    ).sum()
    assert crf_loss(torch.tensor(student), torch.tensor(transitions), [target]).item() == pytest.approx(
        expected.item(), rel=1e-5
    )


def test_no_illegal_transition_however_tempting():
    rng = np.random.default_rng(0)
    emissions = rng.normal(0, 50, (600, 5)) + np.array([0, 0, 500, 0, 500])
    tags = best_path(emissions, rng.normal(0, 50, (5, 5)), Chains(np.full(100, 6)))
    assert all(map(is_legal, tags.reshape(100, 6)))


def test_an_empty_record_among_others(problem):
    records, transitions = problem
    empty, other = Decoder(transitions).decode([np.empty((0, 5)), records[2]])
    assert empty.spans == []
    assert other == Decoder(transitions).decode([records[2]])[0]


def test_passing_over_hopeless_tokens_changes_no_span():
    rng = np.random.default_rng(0)
    transitions = rng.normal(0, 1.5, (5, 5)).astype(np.float32)
    # As in a trained network, I tags score high everywhere, and only the want of a B keeps them out.
    emissions = rng.normal(0, 2, (3000, 5)).astype(np.float32) + np.array([0, -22, -3, -22, -3], np.float32)
    emissions[rng.choice(3000, 150), rng.choice([1, 3], 150)] += 26
    (decoded,) = Decoder(transitions).decode([emissions])
    chains = Chains(np.array([3000]))
    exact = list(Posterior.of(emissions, transitions, chains).scored_spans(best_path(emissions, transitions, chains)))
    assert len(exact) > 50
    assert Decoder(transitions)._may_be_in_a_span(emissions).mean() < 0.6
    np.testing.assert_allclose(decoded.spans, exact, atol=2e-3)


def test_a_label_that_was_not_looked_for_may_stand_wherever_o_does(problem):
    records, transitions = problem
    emissions, labelled = torch.tensor(records[2], requires_grad=True), np.array([0, 1, 2, 0, 0])
    loss = crf_loss(emissions, torch.as_tensor(transitions), [Target.partly_labelled(labelled, 5, [3, 4])])
    paths, scores = every_path(emissions, transitions)
    fitting = [[tag if tag < 3 else 0 for tag in path] == labelled.tolist() for path in paths]
    expected = scores.logsumexp(0) - scores[fitting].logsumexp(0)
    torch.testing.assert_close(loss, expected)
    torch.testing.assert_close(*(torch.autograd.grad(value, emissions)[0] for value in (loss, expected)))
