"""The style rules against the tools whose verdict they promise."""

import ast
import json
import random

import pytest

from benchmarks.style import RULES, compare
from benchmarks.style_faults import planted
from ecreview.api import LongLine, SourceFile, commented_code, flake8_excuses, pycodestyle_excuses, style_faults
from ecreview.syntax.style.by_pycodestyle import complaints_about, run_pycodestyle
from ecreview.syntax.style.by_ruff import run_ruff
from ecreview.syntax.style.screening import Screen
from tests.support import DEMO, NEEDS_LMOD, completed, released_easyconfigs


def source_of(text):
    return SourceFile(DEMO, text.encode())


def small_released_files(count, chance):
    paths = (path for path in chance.sample(released_easyconfigs(), 2 * count) if path.stat().st_size < 3000)
    return [path.read_text(encoding="utf-8") for path in paths][:count]


@NEEDS_LMOD
def test_planted_faults_are_reported_as_eb_does_and_fixed_without_harm(tmp_path, knowledge):
    result = compare(tmp_path, count=12, seed=3)
    assert len({remark.code for remark in result.by_eb}) >= 10
    assert result.by_ecreview == result.by_eb
    assert not result.changed_values
    assert not result.new_after_fix
    assert len(result.by_eb_after_fix) < len(result.by_eb) / 4


def test_pycodestyle_finds_nothing_in_what_it_is_spared():
    chance, screen = random.Random(1), Screen()
    for original in small_released_files(100, chance):
        text, _ = planted(original, chance)
        assert complaints_about(source_of(text), screen.doubts(text).statements) == run_pycodestyle(text), text


@pytest.mark.parametrize(
    "code",
    [
        "sources =  [SOURCE_TAR_GZ]\n",
        "local_a = [(1, 2),[]]\n",
        "local_a = [x for x in[1]]\n",
        "local_a = version \\\n    [0]\n",
        "local_a = [{\n    'a': 1,\n},\n           2]\n",
        "local_a = {\n    'files': ['a'] +\n              ['b'],\n}\n",
        "local_a = [\n    # why \\\n\n]\n",
        "if ARCH: local_a = 1\n",
        "local_a = [1,\n            2]\n",
        "local_a = [1, [\n    2,\n    ]]\n",
        "local_a = 1  #\twhy\n",
        "local_a = '\\d'\n",
    ],
)
def test_near_misses_of_plain_code_go_to_pycodestyle(code):
    assert run_pycodestyle(code)
    assert Screen().doubts(code).statements


@pytest.mark.parametrize(
    "code",
    [
        "import os\n",
        "local_a = f'plain'\n",
        "local_a = f'{{plain}}'\n",
        "local_a = '%(a)s' % {'a': 1, 'b': 2}\n",
        "local_a = '{}'.format(1, 2)\n",
        "local_a = 'a' is 'b'\n",
        "if (1, 2):\n    local_a = 1\n",
    ],
)
def test_what_pyflakes_rejects_goes_to_ruff(code):
    assert run_ruff([source_of(code)], ["F"], []) != [[]]
    assert Screen().doubts(code).needs_pyflakes


def test_most_released_files_need_neither_tool():
    doubts = list(map(Screen().doubts, small_released_files(300, random.Random(2))))
    assert sum(map(any, doubts)) < len(doubts) / 5


def test_each_fault_comes_with_the_edits_that_mend_it():
    clean, faulty = source_of("a = KNOWN\n"), source_of("a = [\n  1,2,\n]\nb = f'c' #why\n")
    none, faults = style_faults([clean, faulty], builtins=["KNOWN"])
    assert none == []
    assert [fault.code for fault in faults] == ["E121", "E231", "E261", "E262", "F541"]
    mended = faulty.edited(edit for fault in faults for edit in fault.edits)
    assert mended.text == "a = [\n    1, 2,\n]\nb = 'c'  # why\n"


@pytest.mark.parametrize(
    ("text", "by_flake8", "by_pycodestyle"),
    [
        ("a = 1\n", False, False),
        ("a = 1  # noqa\n", True, True),
        ("a = 1  # noqa: W291, E5\n", True, True),
        ("a = 1  # noqa: W291\n", False, True),
        ("a = 1  # nopep8\n", False, True),
        ("a = '''b c\n'''  # noqa\n", True, True),
        ("a = 1 + \\\n    2  # noqa\n", True, False),
        ("a = 1\n# flake8: noqa\n", True, False),
    ],
)
def test_each_tool_reads_noqa_in_its_own_way(text, by_flake8, by_pycodestyle):
    assert flake8_excuses(source_of(text), 1, "E501") == by_flake8
    assert pycodestyle_excuses(source_of(text), 1, "E501") == by_pycodestyle


def test_wrapping_keeps_a_string_and_reflowing_does_not():
    words = "word " * 30 + "end"
    source = source_of(f"a = '{words}'\n")
    line = LongLine(source, 1)
    wrapped, reflowed = source.edited(line.wrap()), source.edited(line.reflow())
    assert source[line.string] == repr(words)
    assert max(map(len, wrapped.lines + reflowed.lines)) <= 120
    assert ast.literal_eval(wrapped.text[4:]) == words
    assert ast.literal_eval(reflowed.text[4:]).split("\n") == [words[:109], words[110:]]


def test_code_in_comments_is_told_from_prose():
    text = "# For tests:\n# a = [\n#     1,\n# ]  # slow\n# speed = distance\n\nb = [\n    # ('c', 2),\n]  # a = 3\n"
    found = commented_code(source_of(text), lambda name: name == "a")
    assert [code[1:] for code in found] == [
        (["a = [", "1,", "]  # slow"], False, "For tests: speed = distance  slow"),
        (["('c', 2),"], True, ""),
    ]


def test_the_users_settings_for_the_tools_do_not_count(ecreview, tmp_path):
    (tmp_path / DEMO).write_text(completed("configopts=f'--quiet'\n"))
    (tmp_path / "ruff.toml").write_text("[lint]\nignore = ['ALL']\n")
    (tmp_path / "pycodestyle").write_text("[pycodestyle]\nignore = E\n")
    before = sorted(tmp_path.iterdir())
    settings = {"XDG_CONFIG_HOME": str(tmp_path), "RUFF_OUTPUT_FILE": str(tmp_path / "out"), "RUFF_NO_CACHE": "maybe"}
    run = ecreview("check", "--select=code-style", "--format=json", DEMO, env=settings)
    assert [one["message"][-6:] for one in json.loads(run.stdout)["findings"] if one["fix"]] == ["(E225)", "(F541)"]
    assert sorted(tmp_path.iterdir()) == before


def test_each_file_of_a_batch_gets_its_own_findings(ecreview, tmp_path):
    for number in range(3):
        (tmp_path / f"{number}.eb").write_text("name = 'café'\n" * number + "local_a = ['é','b', f'c']\n", "utf-8")
    assert ecreview("check", "--select=code-style", "--fix", ".").returncode == 0
    for number in range(3):
        assert (
            (tmp_path / f"{number}.eb").read_text("utf-8").endswith("\n" * bool(number) + "local_a = ['é', 'b', 'c']\n")
        )


def test_a_long_list_with_many_long_lines_is_wrapped(ecreview, tmp_path):
    items = "".join(
        f"    ('package{n}', '1.0', {{'checksums': ['{n:064}'], 'modulename': False}}),\n" for n in range(100)
    )
    text = completed(f"exts_list = [\n{items}]\n")
    (tmp_path / DEMO).write_text(text)
    assert ecreview("check", f"--select={RULES}", "--fix", DEMO).returncode == 0
    fixed = (tmp_path / DEMO).read_text()
    assert fixed != text
    assert ast.dump(ast.parse(fixed)) == ast.dump(ast.parse(text))
