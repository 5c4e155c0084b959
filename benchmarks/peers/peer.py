"""One peer in one process, run by that peer's own Python: `peer.py NAME MODEL IN [OUT]`.

With OUT it writes each line's entities there. Without, it prints the median seconds of a warm call.
`peer.py train-crfsuite MODEL IN` trains that peer first.
"""

import json
import sys
import time
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from statistics import median

Spans = list[tuple[str, int, int]]
Peer = Callable[[list[str]], list[Spans]]

BATCH = 256


def lac(_: str) -> Peer:
    import paddle

    sys.modules["paddle.fluid"] = paddle.fluid = paddle.base  # LAC knows it by its old name.
    sys.modules["paddle.fluid.core"] = paddle.base.core
    from LAC import LAC

    model = LAC(mode="lac")

    def spans(words: list[str], tags: list[str]) -> Spans:
        found, start = [], 0
        for word, tag in zip(words, tags, strict=True):
            found += [(tag, start, start + len(word))] if tag in ("PER", "LOC", "ORG") else []
            start += len(word)
        return found

    # It is quickest on small batches.
    return lambda texts: [spans(*answer) for n in range(0, len(texts), 16) for answer in model.run(texts[n : n + 16])]


def spacy_small(_: str) -> Peer:
    import spacy

    model = spacy.load("zh_core_web_sm", enable=["ner"])
    labels = {"PERSON": "PER", "GPE": "LOC", "LOC": "LOC", "FAC": "LOC", "ORG": "ORG"}
    return lambda texts: [
        [(labels[e.label_], e.start_char, e.end_char) for e in document.ents if e.label_ in labels]
        for document in model.pipe(texts)
    ]


def _n_grams(text: str) -> list[list[str]]:
    padded = f"^^{text}$$"
    return [
        ["a" + a, "b" + b, "c" + c, "d" + d, "e" + e, "f" + a + b, "g" + b + c, "h" + c + d, "i" + d + e]
        for a, b, c, d, e in zip(*(padded[n:] for n in range(5)), strict=False)
    ]


def train_crfsuite(model: str, data: str) -> None:
    import pycrfsuite

    trainer = pycrfsuite.Trainer(params={"c1": 0.05, "c2": 0.01, "max_iterations": 60}, verbose=False)
    for record in map(json.loads, Path(data).read_bytes().splitlines()):
        tags = ["O"] * len(record["text"])
        for entity in record["entities"]:
            tags[entity["start"] : entity["end"]] = [f"I-{entity['label']}"] * (entity["end"] - entity["start"])
            tags[entity["start"]] = f"B-{entity['label']}"
        trainer.append(_n_grams(record["text"]), tags)
    trainer.train(model)


def crfsuite(model: str) -> Peer:
    import pycrfsuite

    tagger = pycrfsuite.Tagger()
    tagger.open(model)

    def spans(text: str) -> Spans:
        found: Spans = []
        for n, tag in enumerate(tagger.tag(_n_grams(text))):
            if tag[0] == "I" and found and found[-1][::2] == (tag[2:], n):
                found[-1] = (tag[2:], found[-1][1], n + 1)
            elif tag != "O":
                found.append((tag[2:], n, n + 1))
        return found

    return lambda texts: list(map(spans, texts))


def bert(name: str) -> Callable[[str], Peer]:
    def load(model: str) -> Peer:
        from benchmarks.peers import plain_bert

        return getattr(plain_bert, name)(model)

    return load


PEERS = {"lac": lac, "spacy": spacy_small, "crfsuite": crfsuite, "torch": bert("in_torch"), "onnx": bert("in_onnx")}


def main(name: str, model: str, source: str, output: str | None = None) -> None:
    if name == "train-crfsuite":
        return train_crfsuite(model, source)
    peer = PEERS[name](model)
    with Path(source).open("rb") as lines:
        texts = (json.loads(line)["text"] for line in lines)
        if output is None:
            seconds = []
            for text in texts:
                start = time.perf_counter()
                peer([text])
                seconds.append(time.perf_counter() - start)
            return print(median(seconds))
        with Path(output).open("w", encoding="utf-8") as file:
            while batch := list(islice(texts, BATCH)):
                for text, spans in zip(batch, peer(batch), strict=True):
                    print(json.dumps({"text": text, "spans": spans}, ensure_ascii=False), file=file)
    return None


if __name__ == "__main__":
    main(*sys.argv[1:])
