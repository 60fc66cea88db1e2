"""The edits that rules build their fixes from."""

import ast
import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.syntax.items import spread_items
from ecreview.syntax.parsing import ParsedFile
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit, Span
from tests.support import FIXTURES, released_easyconfigs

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


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("name = 'a'  # why\n# on it\nruntest = 1\n", "name = 'a'  # why\n\nsources = []\n\n# on it\nruntest = 1\n"),
        ("# header\n\nruntest = 1\n", "# header\n\nsources = []\n\nruntest = 1\n"),
        ("name = 'a'; b = [\n    1,\n]", "name = 'a'; b = [\n    1,\n]\n\nsources = []\n"),
        ("if 1:\n    name = 'a'\nelse:\n    b = 1\n", "if 1:\n    name = 'a'\nelse:\n    b = 1\n\nsources = []\n"),
        ("if 1:\n    name = 'a'\n    # why\nb = 1\n", "if 1:\n    name = 'a'\n    # why\n\nsources = []\n\nb = 1\n"),
        (
            "if 1:\n    name = 'a'\nelse:\n    if 2:\n        b = 1\n        # c\n\n    # d\n# e\n",
            "if 1:\n    name = 'a'\nelse:\n    if 2:\n        b = 1\n        # c\n\n    # d\n\nsources = []\n\n# e\n",
        ),
        ("@staticmethod\ndef f(): ...\n", "sources = []\n\n@staticmethod\ndef f(): ...\n"),
    ],
)
def test_adding_a_setting(knowledge, before, after):
    easyconfig = loaded(before, knowledge)
    assert easyconfig.source.edited(easyconfig.add_setting("sources", "[]")).text == after


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "name = 'a'\n\n_b = 'x'\n# why\nconfigopts = _b\nconfigopts += 'y'\n\npatches = []\n",
            "name = 'a'\n\npatches = []\n\n_b = 'x'\n# why\nconfigopts = _b\nconfigopts += 'y'\n",
        ),
        ("name = 'a'\nconfigopts = 'x'\npatches = [configopts]\n", None),
        ("name = 'a'; configopts = 'x'\npatches = []\n", None),
    ],
)
def test_a_parameter_moves_only_if_no_value_changes(knowledge, before, after):
    easyconfig = loaded(before, knowledge)
    misplaced, kept = (
        {name: easyconfig.assignments_to(name)[0] for name in names} for names in (["configopts"], ["name", "patches"])
    )
    move = easyconfig.moves_into_order(misplaced, kept).get("configopts")
    assert (move and easyconfig.source.edited(move()).text) == after


@given(displays())
def test_spreading_keeps_the_items_and_all_comments(knowledge, text):
    easyconfig = loaded(text, knowledge)
    edits = spread_items(easyconfig.source, easyconfig.variables["x"].node)
    after = easyconfig.source.edited(edits)
    assert members(after.text) == members(text)
    assert len(after.comments) == len(easyconfig.source.comments)
    if edits:
        assert len(re.findall(r"(?m)^    \S.*", after.text)) == len(members(text)[1])
    else:
        assert text.startswith("x = (") or "# note" in text or "'g'" in text or ":" not in text


@pytest.mark.parametrize(("form", "needs_cst"), [("text", False), ("json", False), ("sarif", True)])
def test_only_a_run_that_computes_edits_imports_libcst(ecreview, form, needs_cst):
    """Over the fixtures of all rules, so no fix may ask for the CST before it is called. SARIF holds the edits."""
    files = sorted(path for path in FIXTURES.rglob("*.eb") if path.with_suffix(".eb.fixed").exists())
    options = ["--profile=strict", "--jobs=1", f"--format={form}"]
    run = ecreview("check", *options, *files, env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert run.returncode == 1
    assert bool(re.search(r"(?m)\| +libcst$", run.stderr)) == needs_cst
    if form == "json":
        assert len({one["rule"] for one in json.loads(run.stdout)["findings"] if one["fix"]}) > 40


def test_renaming_changes_names_and_never_text(knowledge):
    easyconfig = loaded(
        "libs = 'z'\nx = f'--libs={libs!r:>{len(libs)}} {{libs}}' ' {libs}' + libs  # libs\n", knowledge
    )
    renamed = easyconfig.source.edited(easyconfig.settings["libs"].rename("_l"))
    assert renamed.text == "_l = 'z'\nx = f'--libs={_l!r:>{len(_l)}} {{libs}}' ' {libs}' + _l  # libs\n"


def test_bytes_outside_an_edit_stay():
    source = SourceFile("demo.eb", b"\xef\xbb\xbfa = '\xc3\xa9'\r\nb = 2\nc = 3\r\n")
    assert source.edited([Edit(Span(12, 13), "[\n]")]).content == b"\xef\xbb\xbfa = '\xc3\xa9'\r\nb = [\r\n]\nc = 3\r\n"


def test_a_bare_statement_is_the_block_that_the_cst_gives():
    odd = ["a = 1; b = 2\nc = 3\n", "a = 1 \\\n; b = 2\n", "if a:\n    b = 1\n    # end\nc = '''\\n# x'''\nd = 1"]
    for text in [*odd, *(path.read_text() for path in released_easyconfigs()[::200])]:
        file = ParsedFile(SourceFile("/a.eb", text.encode()))
        spans = [file.source.span_of(block.statements[-1]) for block in file.blocks]
        assert [file.block(index) for index in range(len(spans))] == list(map(file.block_at, spans)) == file.blocks
        assert list(map(file.end_of_block, range(len(spans)))) == [block.code.end for block in file.blocks]
