"""The style rules against the tools whose verdict they promise."""

import ast
import json
import random

import pytest

from benchmarks.style import RULES, compare
from benchmarks.style_faults import planted
from ecreview.syntax.source import SourceFile
from ecreview_checks.layout._house_layout import survey
from ecreview_checks.layout._pycodestyle import run_pycodestyle
from ecreview_checks.layout._style_findings import _complaints
from tests.support import DEMO, NEEDS_LMOD, completed, released_easyconfigs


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
    chance = random.Random(1)
    for original in small_released_files(100, chance):
        text, _ = planted(original, chance)
        assert _complaints(SourceFile(DEMO, text.encode()), survey(text).unusual) == run_pycodestyle(text), text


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
    ],
)
def test_near_misses_of_the_house_layout_are_unusual(code):
    assert run_pycodestyle(code)
    assert survey(code).unusual


def test_most_released_files_need_neither_tool():
    surveys = [survey(text) for text in small_released_files(300, random.Random(2))]
    assert sum(bool(one.unusual or one.needs_pyflakes) for one in surveys) < len(surveys) / 10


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
