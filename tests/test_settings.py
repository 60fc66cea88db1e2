"""What the model says of values, settings, sections and names."""

import pytest

from tests.support import easyconfig_of


@pytest.fixture
def read(knowledge):
    return lambda code: easyconfig_of(code, knowledge)


def edited(easyconfig, edits):
    return easyconfig.source.edited(edits).text


@pytest.mark.parametrize(
    ("code", "data", "is_equal"),
    [("1", True, False), ("True", True, True), ("['a']", ["a"], True), ("('a',)", ["a"], False), ("{}", [], False)],
)
def test_equality_is_strict(read, code, data, is_equal):
    assert read(f"runtest = {code}\n").get("runtest").equals(data) is is_equal


@pytest.mark.parametrize(
    ("code", "is_empty"), [("''", True), ("{}", True), ("0", False), ("None", False), ("HOME", False)]
)
def test_only_a_container_or_string_is_empty(read, code, is_empty):
    assert read(f"runtest = {code}\n").get("runtest").is_empty is is_empty


def test_a_value_is_shown_on_one_short_line(read):
    assert read("patches = [\n    '`a`',\n]\n").get("patches").brief == "`[ ''a'', ]`"
    assert read(f"runtest = '{'a' * 90}'\n").get("runtest").brief == f"`'{'a' * 59} ...`"


@pytest.mark.parametrize(
    ("code", "left"),
    [
        ("['a', 'b', 'c']", "['b']"),
        ("[\n    'a',\n    'b',\n    'c',\n]", "[\n    'b',\n]"),
        ("[\n    'a',  # why\n    'b',\n    'c',\n]", None),
        ("['a', 'b'] + ['c']", None),
    ],
)
def test_several_items_are_removed_at_once(read, code, left):
    easyconfig = read(f"patches = {code}\n")
    patches = easyconfig.get("patches")
    assert f"patches = {left or code}\n" in edited(easyconfig, patches.remove_items(patches.items[::2]))


@pytest.mark.parametrize(("code", "is_kept"), [("{'A': '1'}", False), ("{'A': '1', 'B': '2'}", True)])
def test_a_setting_goes_with_its_last_member(read, code, is_kept):
    easyconfig = read(f"modextravars = {code}\n")
    setting = easyconfig.settings["modextravars"]
    text = edited(easyconfig, setting.remove_member(setting.value.get("A")))
    assert "'A'" not in text
    assert ("modextravars" in text) is is_kept


@pytest.mark.parametrize(
    ("code", "is_fixed"),
    [
        ("runtest = SHLIB_EXT", True),
        ("runtest = 'a'  # runtest", True),
        ("runtest = 'a'\nruntest += 'b'", False),
        ("runtest = ARCH == 'x86_64'", False),
        ("local_x = 'a'\nruntest = local_x", False),
        ("runtest = 'a'\nbuildopts = runtest", False),
        ("runtest = 'a'\nif False:\n    runtest = 'b'", False),
        ("exts_list = [('a', '1', {'runtest': 'a'})]", True),
        ("local_x = {'runtest': 'a'}\nexts_list = [('a', '1', local_x)]", False),
        ("exts_list = [(x, '1', {'runtest': 'a'}) for x in 'a']", False),
    ],
)
def test_whether_a_setting_is_fixed(read, code, is_fixed):
    (setting,) = read(f"{code}\n").find("runtest")
    assert setting.is_fixed is is_fixed


def test_the_parameters_of_each_section(read):
    easyconfig = read(
        "easyblock = 'Bundle'\nexts_defaultclass = 'PythonPackage'\nexts_default_options = {}\n"
        "components = [('a', '1', {'easyblock': 'CMakeMake'})]\nexts_list = [('b', '1')]\n"
    )
    asked = {"configopts", "srcdir", "use_pip", "source_tmpl"}
    assert [(one.kind, asked & one.parameter_names) for one in easyconfig.sections] == [
        ("top", {"configopts"}),
        ("extension", {"configopts", "use_pip", "source_tmpl"}),
        ("component", {"configopts", "srcdir"}),
        ("extension", {"configopts", "use_pip", "source_tmpl"}),
    ]


def test_parameters_are_unknown_with_an_unknown_easyblock(read):
    easyconfig = read("exts_default_options = {}\nexts_list = [('b', '1', {'easyblock': 'Other'})]\n")
    assert easyconfig.extension_defaults.parameter_names is None


@pytest.mark.parametrize(
    ("between", "count"),
    [
        ("patches.append('b')", 0),
        ("patches += ['b']", 0),
        ("local_x = patches.pop()", 1),
        ("local_x = f'{patches}'", 1),
    ],
)
def test_a_change_is_no_read(read, between, count):
    easyconfig = read(f"patches = ['a']\n{between}\npatches = []\nlocal_y = patches\n")
    first, *_, last = easyconfig.assignments_to("patches")
    assert len(easyconfig.reads_between(first, last)) == count


@pytest.mark.parametrize(
    ("code", "found"),
    [
        ("runtest = lost + lost", {"lost": True}),
        ("if False:\n    runtest = lost + SHLIB_EXT + str(1)", {"lost": False}),
        ("if False:\n    local_x = 1\n    runtest = local_x", {}),
        ("def local_f(x):\n    return x + local_late + lost\nlocal_late = 1", {"lost": False}),
    ],
)
def test_undefined_names(read, code, found):
    easyconfig = read(f"{code}\n")
    assert {one.name: one.is_reached for one in easyconfig.undefined_names} == found
    assert all(one.span.start == easyconfig.source.text.index(one.name) for one in easyconfig.undefined_names)


@pytest.mark.parametrize(
    ("use", "can"),
    [("f'{libs}'", True), ("f'{libs=}'", False), ("'%(libs)s' % locals()", False), ("lambda libs: libs", False)],
)
def test_whether_a_name_can_be_changed(read, use, can):
    assert read(f"libs = 'z'\nruntest = {use}\n").can_rename("libs") is can


@pytest.mark.parametrize(
    ("code", "swapped"),
    [("{'a': 1, 'b': [2]}", "{'b': [2], 'a': 1}"), ("{'a': 1, 'b': [\n2]}", None), ("{'a': 1, 'b': 2}  # why", None)],
)
def test_entries_are_swapped(read, code, swapped):
    easyconfig = read(f"options = {code}\n")
    assert f"options = {swapped or code}\n" in edited(easyconfig, easyconfig.get("options").swap_entries(0, 1))
