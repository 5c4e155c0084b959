import pytest
from conftest import values

from zhailu import Entity, ZhailuError
from zhailu.forms.checks import cross_check
from zhailu.forms.definition import BUILT_IN, read_form
from zhailu.forms.filling import fill_form
from zhailu.forms.mentions import gather_mentions


def filled(name, *spans):
    form = read_form(BUILT_IN[name])
    entities = [
        Entity(f"{name}.{field}", text, 30 * n, 30 * n + len(text), score)
        for n, (field, text, score) in enumerate(spans)
    ]
    fields, notes = fill_form(form, entities)
    values = {field: [value.value for value in found] for field, found in fields.items()}
    return values, [note.code for note in (*notes, *cross_check(form, values))]


def test_a_value_stands_once_and_in_one_role():
    spans = [("caller", "张伟", 0.99), ("people", "张伟", 0.7), ("amount", "两千", 1), ("amount", "2000元", 1)]
    assert filled("incident", *spans) == ({"caller": ["张伟"], "amount": ["2000"]}, [])


def test_one_sum_in_two_currencies_is_two_values():
    assert filled("incident", ("amount", "500元", 1), ("amount", "500美元", 0.9)) == (
        {"amount": ["500", "500"]},
        ["foreign-currency"],
    )


def test_an_unreadable_value_is_left_out():
    assert filled("incident", ("amount", "七八百", 1)) == ({}, ["unreadable-value"])


def test_two_answers_are_noted_but_a_fuller_wording_is_not():
    assert filled("transcript", ("birth", "1995年", 1), ("birth", "1995年3月", 0.9)) == ({"birth": ["1995-03"]}, [])
    found = filled("transcript", ("education", "小学", 0.8), ("education", "初中", 0.95))
    assert found == ({"education": ["初中"]}, ["conflicting-values"])


@pytest.mark.parametrize(
    ("number", "birth", "gender", "codes"),
    [
        ("451481190103071237", "1901年3月", "男", []),
        ("451481190103071237", "1901年3月8日", "女", ["id-birth-mismatch", "id-gender-mismatch"]),
        ("452132010307104", "1901年", "男", ["id-gender-mismatch"]),
        ("020195000001", "1995年3月7日", "女", []),
        ("020195000001", "1996年", "女", ["id-birth-mismatch"]),
    ],
)
def test_an_id_is_checked_against_what_is_stated(number, birth, gender, codes):
    fields, found = filled("transcript", ("id_number", number, 1), ("birth", birth, 1), ("gender", gender, 1))
    assert (found, fields["id_number"], fields["gender"]) == (codes, [number], [gender])


@pytest.mark.parametrize(("country", "level"), [("越南", "初中"), ("中国", "小学")])
def test_grade_six_follows_the_stated_country(country, level):
    assert filled("transcript", ("education", "六年级", 1), ("country", country, 1))[0]["education"] == [level]


def test_nothing_is_inferred_from_an_id():
    assert filled("transcript", ("id_number", "451481190103071237", 1))[0].keys() == {"id_number"}


def test_a_span_that_stops_inside_a_number_takes_all_of_it():
    spans = gather_mentions(
        "电话13800138000",
        [Entity("incident.caller_phone", "1380013", 2, 9)],
        read_form(BUILT_IN["incident"]),
        {"phone"},
    )
    assert [(span.label, span.text) for span in spans] == [
        ("incident.caller_phone", "13800138000"),
        ("phone", "13800138000"),
    ]


def test_a_users_form_with_word_lists(extractor, tmp_path):
    (tmp_path / "民警.txt").write_bytes("黄志远\r\n\r\n李建国\r\n".encode("gb18030"))
    (path := tmp_path / "走访.toml").write_text(
        'exclude = "民警.txt"\n[add]\nlocation = ["不要紧"]\n'
        '[fields.who]\ncolumn = "人员"\nlabel = "person"\n'
        '[fields.where]\ncolumn = "地点"\nlabel = "location"\nkind = "place"\n'
        '[fields.sum]\ncolumn = "金额"\nlabel = "money"\nkind = "money"\nmany = false\n',
        encoding="utf-8-sig",
    )
    result = extractor.extract("民警黄志远走访了陆大海，他说不要紧那边丢了两万八。", form=path)
    assert (result.form, values(result)) == ("走访", {"who": ["陆大海"], "where": ["不要紧"], "sum": ["28000"]})


def test_a_form_may_extend_a_built_in_one(tmp_path):
    (path := tmp_path / "a.toml").write_text('extends = "incident"\n[fields.caller]\ncolumn = "事主"', encoding="utf-8")
    form = read_form(path)
    assert (len(form.fields), form.fields["caller"].column, form.fields["caller"].label) == (
        8,
        "事主",
        "incident.caller",
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[fields", "not valid TOML"),
        ('extends = "nothing"', "choose from incident, transcript"),
        ('[fields.a]\ncolumn = "a"\nlabel = "person"\nkind = "colour"', "fields.a.kind"),
        ('[fields.a]\ncolumn = "a"\nlabel = "person"\nmanny = true', "fields.a.manny"),
        ('[fields.a]\ncolumn = "a"\nlabel = "animal"', "no label animal"),
        ('extends = "incident"\nexclude = "missing.txt"', "missing.txt"),
    ],
)
def test_a_bad_form_is_refused_with_its_cause(extractor, tmp_path, content, message):
    (path := tmp_path / "a.toml").write_text(content, encoding="utf-8")
    with pytest.raises(ZhailuError, match=message):
        extractor.find_form(path)
