"""Easystacks: recognising them, their limits, and agreement with EasyBuild's own reader."""

import pytest
from easybuild.framework.easystack import EasyStackParser

from ecreview.api import BrokenFile, Easystack
from ecreview.engine.subjects import subjects_of
from ecreview.syntax.source import SourceFile
from tests.support import FIXTURES

BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 60))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 100))


def subjects(text, knowledge):
    return subjects_of(SourceFile("/any.yml", text.encode()), knowledge)


@pytest.mark.parametrize(
    "text",
    [
        "",
        "a: [unclosed\n",
        "easyconfigs: /opt/easyconfigs\n",
        "jobs:\n  easyconfigs:\n    - zlib-1.3.1.eb\n",
        "files:\n  - zlib-1.3.1.eb\n",
        BOMB,
    ],
    ids=lambda text: text[:30],
)
def test_other_yaml_has_no_subject(text, knowledge):
    assert subjects(text, knowledge) == []


@pytest.mark.parametrize(
    "text",
    [
        f"{BOMB}easyconfigs: [*a59]\n",
        f"{CHAIN}easyconfigs: [*a99]\n",
        "easyconfigs: &own [*own]\n",
        "easyconfigs: " + "[" * 5000,
        f"long: &long {'x' * 100_000}\neasyconfigs: [{'*long, ' * 1000}]\n",
    ],
    ids=["bomb", "chain", "cycle", "nesting", "long text"],
)
def test_limits(text, knowledge):
    (broken,) = subjects(text, knowledge)
    assert isinstance(broken, BrokenFile)
    assert broken.cause == "limit"


@pytest.mark.parametrize(
    "item",
    ["!!python/object/apply:os.getcwd []", "2024-13-45", "*missing", "'open", "a\x07", "{<<: 3}", "!!int ''"],
)
def test_invalid_yaml_is_located(item, knowledge):
    (stack,) = subjects(f"easyconfigs:\n  - zlib-1.3.1.eb\n  - {item}\n", knowledge)
    assert stack.source.line_of(stack.error.span.start) == 3
    assert stack.entries == []


def test_entries_are_easybuilds(knowledge):
    path = FIXTURES / "easystacks/malformed-easystack/good.yml"
    stack = Easystack(SourceFile(str(path), path.read_bytes()), knowledge)

    def plain(value):
        return value.plain if value.items is None else [item.plain for item in value.items]

    ours = [(one.file_name, {name.text: plain(value) for name, value in one.options}) for one in stack.entries]
    theirs = EasyStackParser.parse(str(path)).ec_opt_tuples
    assert ours == [(name.rpartition("/")[2], options or {}) for name, options in theirs]


def test_only_a_run_with_an_easystack_harvests_the_options(ecreview, tmp_path):
    cache = tmp_path / ".cache"
    environment = {"ECREVIEW_CACHE_DIR": str(cache), "EASYBUILD_NO_SUCH_OPTION": "1"}
    (tmp_path / "stack.yml").write_text("name: not an easystack\n")
    assert ecreview("check", env=environment).returncode == 0
    assert not list(cache.glob("options-*"))
    (tmp_path / "stack.yml").write_text("easyconfigs:\n  - zlib-1.3.1.eb:\n      options: {rebuilt: true}\n")
    assert "Write `rebuild`" in ecreview("check", env=environment).stdout
    assert list(cache.glob("options-*"))
