"""The edits that rules build their fixes from."""

import ast

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.syntax.parsing import ParsedFile
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit, Span

ITEMS = st.lists(st.sampled_from(["'a'", "('b')", "('c', 'd')", "'e,#'", "('f'\n 'g')", "[1]"]), min_size=1, max_size=4)
GAPS = st.sampled_from([", ", ",", " , ", ",\n    ", ",  # note\n    ", ",\n    # note\n    "])


@st.composite
def displays(draw):
    opening, closing = draw(st.sampled_from(["[]", "()", "{}"]))
    items = [f"{index}: {item}" if opening == "{" else item for index, item in enumerate(draw(ITEMS))]
    body = "".join(item + draw(GAPS) for item in items[:-1]) + items[-1]
    ending = draw(GAPS if opening == "(" else GAPS | st.just(""))
    return f"x = {opening}{draw(st.sampled_from(['', chr(10) + '    ']))}{body}{ending}{closing}\n"


def loaded(text, knowledge):
    return Easyconfig(ParsedFile(SourceFile("demo.eb", text.encode())), knowledge)


def members(text):
    data = ast.literal_eval(text.partition("= ")[2])
    return type(data), list(data.values() if isinstance(data, dict) else data)


@given(displays(), st.data())
def test_removing_an_item_leaves_the_others(knowledge, text, data):
    easyconfig = loaded(text, knowledge)
    value = easyconfig.variables["x"]
    written = value.items or [entry for _, entry in value.entries]
    index = data.draw(st.integers(0, len(written) - 1))
    edits = written[index].remove()
    kind, before = members(text)
    if not edits:
        assert "# note" in text
    else:
        assert members(easyconfig.source.edited(edits).text) == (kind, before[:index] + before[index + 1 :])


@given(displays(), st.integers(0, 4))
def test_inserting_an_item_keeps_the_others_and_all_comments(knowledge, text, index):
    easyconfig = loaded(text, knowledge)
    kind, before = members(text)
    after = easyconfig.source.edited(easyconfig.variables["x"].insert("9: 'new'" if kind is dict else "'new'", index))
    assert members(after.text) == (kind, [*before[:index], "new", *before[index:]])
    assert len(after.comments) == len(easyconfig.source.comments)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("a = 1\n\n# why\nskip = True\n\nb = 2\n", "a = 1\n\nb = 2\n"),
        ("a = 1\n\n# both\nskip = True\nb = 2\n", "a = 1\n\n# both\nb = 2\n"),
        ("# header\nskip = True\n\nb = 2\n", "# header\n\nb = 2\n"),
        ("a = 1\n\nskip = True  # why", "a = 1\n"),
        ("skip = True; a = 1\n", "skip = True; a = 1\n"),
        ("skip = True\na = skip\n", "skip = True\na = skip\n"),
    ],
)
def test_removing_a_setting(knowledge, before, after):
    easyconfig = loaded(before, knowledge)
    assert easyconfig.source.edited(easyconfig.settings["skip"].remove()).text == after


def test_renaming_changes_names_and_never_text(knowledge):
    easyconfig = loaded(
        "libs = 'z'\nx = f'--libs={libs!r:>{len(libs)}} {{libs}}' ' {libs}' + libs  # libs\n", knowledge
    )
    renamed = easyconfig.source.edited(easyconfig.settings["libs"].rename("_l"))
    assert renamed.text == "_l = 'z'\nx = f'--libs={_l!r:>{len(_l)}} {{libs}}' ' {libs}' + _l  # libs\n"


def test_bytes_outside_an_edit_stay():
    source = SourceFile("demo.eb", b"\xef\xbb\xbfa = '\xc3\xa9'\r\nb = 2\nc = 3\r\n")
    assert source.edited([Edit(Span(12, 13), "[\n]")]).content == b"\xef\xbb\xbfa = '\xc3\xa9'\r\nb = [\r\n]\nc = 3\r\n"
