import json

import pytest

from zhailu import Entity, ZhailuError
from zhailu.corpus.formats import read_examples

TEXT = "张伟在南宁市"


def lines(*records):
    return "\n".join(json.dumps(record, ensure_ascii=False) for record in records)


def columns(tags, row="{} {}"):
    return "\n".join(map(row.format, TEXT, tags.split(), strict=True))


def task(text, *spans, **annotation):
    values = [{"start": a, "end": b, "text": words, "labels": [label]} for a, b, words, label in spans]
    result = [{"type": "labels", "value": value} for value in values]
    return {"data": {"text": text}, "annotations": [{"result": result, **annotation}]}


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        (path := tmp_path / "data").write_bytes(content.encode())
        findings = []
        examples = read_examples(path, findings.append, **options)
        found = [[(e.label, example.text[e.start : e.end]) for e in example.entities] for example in examples]
        return found, [str(finding).removeprefix(str(path)) for finding in findings]

    return read


@pytest.mark.parametrize(
    "content",
    [
        columns("B-PER E-PER O B-LOC M-LOC E-LOC"),
        columns("B-PER E-PER O B-LOC I-LOC E-LOC", "{}\tn\t{}"),
        columns("B-PER L-PER O B-LOC I-LOC L-LOC"),
        columns("B-PER I-PER O B-LOC I-LOC I-LOC", "{}0\t{}"),
        columns("B-PER I-PER O B-LOC I-LOC I-LOC", "1\t{}\t{}"),
        lines(
            {
                "text": TEXT,
                "entities": [{"start": 0, "end": 2, "label": "PER "}, {"start": 3, "end": 6, "label": "LOC"}],
                "data": {},
                "labels": ["盗窃"],
                "fields": {"单位": "一所"},
            }
        ),
        "-DOCSTART- O\n\n张伟 S-PER\n在 O\n南宁 B-LOC\n市 E-LOC",
        "张伟/PER 在/o 南宁市/LOC ",
        lines({"text": TEXT, "label": {"PER": {"张伟": [[0, 1]]}, "LOC": {"南宁市": [[3, 5]]}}}),
        lines({"context": TEXT, "entities": [{"label": "PER", "span": ["0;2"]}, {"label": "LOC", "span": ["3;6"]}]}),
        lines({"text": TEXT, "label": [[0, 2, "PER"], [3, 6, "LOC"]]}),
        lines({"text": "张伟 在南宁市", "label": [[0, 3, "PER"], [4, 7, "LOC"]]}),
        lines(
            {
                "text": TEXT,
                "entities": [
                    {"start_offset": 0, "end_offset": 2, "label": "PER"},
                    {"start_offset": 3, "end_offset": 6, "label": "LOC"},
                ],
            }
        ),
        json.dumps([task(TEXT, (0, 2, "张伟", "PER"), (3, 6, "南宁市", "LOC"))], indent=1),
    ],
)
def test_every_format_gives_the_same_entities(read, content):
    assert read(content) == ([[("PER", "张伟"), ("LOC", "南宁市")]], [])


def test_latin_words_keep_their_spaces(read):
    assert read("叫 O\nNGUYEN B-PER\nVAN I-PER\nAN I-PER")[0] == [[("PER", "NGUYEN VAN AN")]]


def test_parts_of_speech_give_whole_names(read):
    found, findings = read("张/nr  伟/nr  李兰/nr  王强/nr  去/v  东门/地点  [南宁/ns  医院/n]nt  。/w")
    assert found == [
        [("nr", "张伟"), ("nr", "李兰"), ("nr", "王强"), ("地点", "东门"), ("ns", "南宁"), ("nt", "南宁医院")]
    ]
    assert "parts of speech" in findings[0]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_brat(tmp_path, line_end):
    (tmp_path / "a.txt").write_bytes(f"问：{line_end}张伟在南宁市".encode())
    start = 2 + len(line_end)
    (tmp_path / "a.ann").write_text(f"T1\tPER {start} {start + 2}\t张伟\nA1\tSure T1\n", encoding="utf-8")
    (example,) = read_examples(tmp_path)
    assert example.entities == (Entity("PER", "张伟", 3, 5),)


@pytest.mark.parametrize(
    ("content", "words", "told"),
    [
        (lines({"text": "😀😀我是韦𬀩，找陆大海。", "label": [[6, 9, "P"], [11, 14, "P"]]}), ["韦𬀩", "陆大海"], True),
        (lines({"text": "问：姓名？\r\n答：\r\n农志远。", "label": [[9, 12, "P"]]}), ["农志远"], True),
        (lines({"text": "问：姓名？\r\n答：\r\n农志远。", "label": [[11, 14, "P"]]}), ["农志远"], False),
        (json.dumps([task("🚗车主岑立新到场", (4, 7, "岑立新", "P"))]), ["岑立新"], True),
        (json.dumps([task("🚗车主岑立新到场", (3, 6, "岑立新", "P"))]), ["岑立新"], False),
    ],
)
def test_offsets_as_tools_count_them(read, content, words, told):
    found, findings = read(content)
    assert (found, bool(findings)) == ([[("P", word) for word in words]], told)


def test_unfinished_tasks_are_no_negatives(read):
    tasks = [task(TEXT, (0, 2, "张伟", "PER")), task(TEXT, was_cancelled=True), {"data": {"text": TEXT}}, task("无")]
    found, findings = read(json.dumps(tasks))
    assert found == [[("PER", "张伟")], []]
    assert findings == [f", item {n}: left out: this task was not labelled" for n in (2, 3)]


def test_every_fault_is_told_and_skipped_only_when_asked(read):
    content = "张 I-PER\n\n李 S-PER\n\n王 B-PER\n在 O\n\n南 B-LOC\n宁 E-LOC"
    with pytest.raises(ZhailuError, match=r"line 1: .* \(and 1 more"):
        read(content)
    assert read(content, skip_faulty=True) == (
        [[("PER", "李")], [("LOC", "南宁")]],
        [", line 1: I-PER follows no B-PER", ", line 6: the PER above has no E tag"],
    )


@pytest.mark.parametrize(
    ("encoding", "gap", "line_end"), [("utf-8", " ", "\n"), ("gb18030", "\t", "\r\n"), ("utf-16", "  ", " \n")]
)
def test_bio_columns(tmp_path, encoding, gap, line_end):
    rows = ["张|B-PER", "伟|I-PER", "李|B-PER", " |O", "报|O", "警|O", "", "", "在|O", "南|B-LOC", "宁|I-LOC"]
    (path := tmp_path / "a.txt").write_bytes(line_end.join(rows).replace("|", gap).encode(encoding))
    first, second = read_examples(path)
    assert (first.text, first.entities) == ("张伟李 报警", (Entity("PER", "张伟", 0, 2), Entity("PER", "李", 2, 3)))
    assert second.entities == (Entity("LOC", "南宁", 1, 3),)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("张 O\n伟 I-PER", "line 2: I-PER follows no B-PER"),
        ("张 B-PER\n伟", "line 2: expected a character"),
        ('{"text": "ab", "entities": []}\n{"text"', "line 2: not valid JSON"),
        ('{"entities": []}', "line 1: text: Field required"),
        ("张 B-PER nr\n伟 I-PER nr\n在 O p", "the tag must be the last"),
        ('{"text": "ab", "entities": [{"start": 1, "end": 3, "label": "X"}]}', "line 1: span 1:3"),
        ('{"text": "abc", "entities": [{"start": 0, "end": 1, "label": "X", "text": "ab"}]}', "ends are exclusive"),
        (lines({"text": "答\r\n我叫农志远啊", "label": [[4, 7, "P"]]}), "cannot tell whether"),
        (lines({"text": "😀张", "label": [[1, 3, "P"]]}), "inside a character"),
        ("张伟/PER 在/o\n张伟/PER 在/o\n张伟/PER 在", "line 3: word 2 has no /tag"),
        ("张伟在南宁。", "not labelled data in a known format"),
        ("", "no labelled entity"),
    ],
)
def test_bad_labels_are_named_with_their_line(tmp_path, content, message):
    (path := tmp_path / "data").write_text(content, encoding="utf-8")
    with pytest.raises(ZhailuError, match=message):
        read_examples(path)
