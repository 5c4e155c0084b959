"""The usual way to train on a few hundred records, to set beside `zhailu train`.

A transformers token classifier, all weights, fp32, AdamW at 5e-5, batches of 16. So that nested labels do not count
against it, it gets one softmax for each of zhailu's tag layers.

    python -m benchmarks.plain_fine_tune TRAIN TEST [EPOCHS]
"""

import json
import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from seqeval.metrics.sequence_labeling import get_entities

from zhailu.corpus.examples import Example, assign_layers
from zhailu.corpus.formats import read_examples
from zhailu.corpus.scoring import Counts

BERT = "google-bert/bert-base-chinese"
BATCH = 16
UNSCORED = -100


def main(train: Path, test: Path, epochs: int = 5) -> None:
    started = time.perf_counter()
    torch.manual_seed(0)
    training = read_examples(train)
    layers = [
        ["O", *(f"{part}-{label}" for label in layer.labels for part in "BI")] for layer in assign_layers(training)
    ]
    sizes = [len(tags) for tags in layers]
    tokenizer = transformers.AutoTokenizer.from_pretrained(BERT)
    model = transformers.AutoModelForTokenClassification.from_pretrained(BERT, num_labels=sum(sizes))

    def scores(batch: Sequence[Example]) -> Sequence[torch.Tensor]:
        rows = [["[CLS]", *example.text.lower()[:510], "[SEP]"] for example in batch]
        ids: list[Any] = list(map(tokenizer.convert_tokens_to_ids, rows))
        inputs = tokenizer.pad({"input_ids": ids}, return_tensors="pt")
        return model(**inputs).logits[:, 1:].split(sizes, dim=-1)

    steps = epochs * -(-len(training) // BATCH)
    optimizer = torch.optim.AdamW(model.parameters(), lr=5e-5, fused=True)
    schedule = transformers.get_linear_schedule_with_warmup(optimizer, steps // 10, steps)
    model.train()
    for _ in range(epochs):
        for order in torch.randperm(len(training)).split(BATCH):
            batch = [training[n] for n in order.tolist()]
            losses = [
                torch.nn.functional.cross_entropy(logits.transpose(1, 2), _targets(batch, tags, logits.shape[1]))
                for logits, tags in zip(scores(batch), layers, strict=True)
            ]
            torch.stack(losses).sum().backward()
            torch.nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
    seconds = time.perf_counter() - started

    model.eval()
    counts = Counts()
    with torch.no_grad():
        for example in read_examples(test):
            paths = zip((logits[0, :-1].argmax(-1).tolist() for logits in scores([example])), layers, strict=True)
            found = {span for path, tags in paths for span in get_entities([tags[n] for n in path])}
            counts.add({(entity.label, entity.start, entity.end - 1) for entity in example.entities}, found)
    print(json.dumps({"epochs": epochs, "seconds": round(seconds), **counts.to_dict()}))


def _targets(batch: Sequence[Example], tags: list[str], length: int) -> torch.Tensor:
    targets = torch.full((len(batch), length), UNSCORED)
    for row, example in zip(targets, batch, strict=True):
        row[: len(example.text)] = 0
        for entity in example.entities:
            if f"B-{entity.label}" in tags:
                row[entity.start : entity.end] = tags.index(f"I-{entity.label}")
                row[entity.start : entity.start + 1] = tags.index(f"B-{entity.label}")
    return targets


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), *map(int, sys.argv[3:]))
