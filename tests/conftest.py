import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
from serving import Server

import zhailu

EXAMPLES = Path(__file__).parent.parent / "examples"
NAMES = ["张伟", "李秀兰", "王强", "陆大海", "韦小岚", "黄志远", "覃立新", "刘芳"]
PLACES = ["河湾市场", "青石镇", "人民路", "东门小区", "南山公园"]


def labelled_lines(count, seed=0):
    """Sentences with a person and a place; in some, the person stands inside the place."""
    rng = random.Random(seed)
    for _ in range(count):
        name, place, opening = rng.choice(NAMES), rng.choice(PLACES), rng.choice(["", "今天", "据查，"])
        at = len(opening)
        if rng.random() < 0.3:
            text = f"{opening}在{name}家门口被盗。"
            spans = [(at + 1, at + 1 + len(name), "PER"), (at + 1, at + 4 + len(name), "LOC")]
        else:
            text = f"{opening}{name}在{place}丢了手机。"
            spans = [(at, at + len(name), "PER"), (at + len(name) + 1, at + len(name) + 1 + len(place), "LOC")]
        yield {"text": text, "entities": [{"start": a, "end": b, "label": label} for a, b, label in spans]}


def write_lines(path, records):
    path.write_text("".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records), encoding="utf-8")
    return path


def read_lines(path):
    return [json.loads(line) for line in path.read_bytes().splitlines()]


def values(result):
    fields = result["fields"] if isinstance(result, dict) else result.to_dict()["fields"]
    return {name: [value["value"] for value in found] for name, found in fields.items()}


def run_zhailu(*arguments, stdin=b"", env=None):
    command = [sys.executable, "-X", "utf8", "-m", "zhailu", *map(str, arguments)]
    done = subprocess.run(command, input=stdin, capture_output=True, env=env, check=False)
    return done.returncode, done.stdout.decode(), done.stderr.decode()


@pytest.fixture(scope="session")
def extractor():
    return zhailu.load()


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory):
    """An untrained two-layer BERT in a folder, so that no test needs the network."""
    import torch
    from transformers import BertConfig, BertModel, BertTokenizer

    characters = sorted({c for line in labelled_lines(200) for c in line["text"]} | set("0123456789anuz国农报警"))
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters]
    folder = tmp_path_factory.mktemp("tiny-bert")
    torch.manual_seed(0)
    config = BertConfig(
        vocab_size=len(tokens), hidden_size=32, num_hidden_layers=2, num_attention_heads=2, intermediate_size=64
    )
    BertModel(config).save_pretrained(folder)
    BertTokenizer(vocab={token: n for n, token in enumerate(tokens)}).save_pretrained(folder)
    return folder


@pytest.fixture
def server(tmp_path):
    with Server(tmp_path / "工作台") as running:
        yield running
