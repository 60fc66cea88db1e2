"""Where `port` writes a value, and what becomes of checksums and patches."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from ecreview.porting.tracing import at_definition
from ecreview.syntax.parsing import ParsedFile
from tests.port_world import NEW, OLD, digest, text_of
from tests.support import easyconfig_of

URL = "source_urls = ['https://example.org/files']\n"
SOURCE = f"{URL}sources = [SOURCE_TAR_GZ]\n"
ONE, TWO, FIX = digest("one"), digest("two"), "Mends it.\n--- a\n+++ b\n"


def add_with(world, *replacements, needs=(), code=""):
    text = text_of("demo", "1.2.3", OLD, needs, code=code)
    for old, new in replacements:
        text = text.replace(old, new)
    return world.write("demo", "demo-1.2.3-GCC-13.3.0.eb", text)


def bumped(world, code, version="2.0", **more):
    return world.port(world.add("demo", "1.0", OLD, code=code, **more), "--version", version)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("local_v = '1.2.3'\nversion = local_v", "local_v = '1.4.0'\nversion = local_v"),
        ("local_v = '1.2'\nversion = local_v + '.3'", "local_v = '1.4'\nversion = local_v + '.0'"),
        ("_a = '1.2'\n_b = '3'\nversion = f'{_a}.{_b}'", "_a = '1.4'\n_b = '0'\nversion = f'{_a}.{_b}'"),
        ("_a = '2'\nversion = '1.%s.3' % _a", "_a = '4'\nversion = '1.%s.0' % _a"),
        ('version = "1.2.3"  # see the tags', 'version = "1.4.0"  # see the tags'),
    ],
)
def test_the_version_is_written_where_it_is_defined(world, written, expected):
    ported = world.port(add_with(world, ("version = '1.2.3'", written)), "--version", "1.4.0")
    assert expected in ported.text


@pytest.mark.parametrize("code", ["'.'.join(map(str, (1, 2, 3)))", "'1_2_3'.replace('_', '.')"])
def test_a_version_that_cannot_be_traced_is_refused_with_its_line(world, code):
    original = add_with(world, ("version = '1.2.3'", f"version = {code}"))
    said = world.refusal(original, "--version", "2")
    assert f"{original.name}:4:" in said
    assert "cannot be traced to a literal" in said


_VERSIONS = st.from_regex(r"[0-9]{1,2}([._-][0-9a-z]{1,3}){0,3}", fullmatch=True)


@given(old=_VERSIONS, new=_VERSIONS, cut=st.integers(0, 8), form=st.sampled_from(["_a + _b", "f'{_a}{_b}'"]))
def test_a_traced_edit_gives_the_value_or_there_is_none(knowledge, old, new, cut, form):
    easyconfig = easyconfig_of(f"_a = {old[:cut]!r}\n_b = {old[cut:]!r}\nstart_dir = {form}", knowledge)
    edits = at_definition(easyconfig.get("start_dir"), new)
    result = type(easyconfig)(ParsedFile(easyconfig.source.edited(edits)), knowledge)
    assert result.text("start_dir") == (new if edits else old)
    assert edits or cut < len(old)


def test_a_helper_carries_its_readers_along_until_they_part(world):
    world.add_both("Boost", "1.85", "1.88")
    world.add_both("Boost.MPI", "1.85", "1.88")
    world.add_both("stray", "1.85", "2.0")
    needs = [f"('{name}', local_boost)" for name in ("Boost", "Boost.MPI", "stray")]
    text = world.port(add_with(world, needs=needs, code="local_boost = '1.85'")).text
    assert "local_boost = '1.88'" in text
    assert "('Boost', local_boost),\n    ('Boost.MPI', local_boost),\n    ('stray', '2.0')," in text


def test_dependencies_of_other_architectures_move_too(world):
    world.add_both("fast", "1", "2")
    world.add_both("slow", "3", "4")
    code = "if ARCH == 'aarch64':\n    dependencies = [('slow', '3')]\nelse:\n    dependencies = [('fast', '1')]"
    text = world.port(add_with(world, code=code)).text
    assert "[('slow', '4')]" in text
    assert "[('fast', '2')]" in text


def test_spelled_out_versions_follow_where_they_plainly_are_those(world):
    world.add_both("Python", "3.12.3", "3.13.5")
    code = f"{URL}sources = ['V1_2_3.zip']\nbuildopts = 'lib/python3.12 libx.so.1.2.3 11.2.3 other-3.12'"
    values = world.port(add_with(world, needs=["('Python', '3.12.3')"], code=code), "--version", "1.4.0").values
    assert (values["sources"], values["buildopts"]) == (
        ["V1_4_0.zip"],
        "lib/python3.13 libx.so.1.4.0 11.2.3 other-3.12",
    )


@pytest.mark.parametrize("ending", ["\r\n", "\n"])
@pytest.mark.parametrize("mark", ["", "\ufeff"])
def test_line_ends_and_a_mark_survive(world, ending, mark):
    original = add_with(world)
    original.write_bytes((mark + original.read_text()).replace("\n", ending).encode())
    ported = world.port(original, "--profile", "site")
    assert ported.path.read_bytes() == original.read_bytes().replace(b"13.3.0", b"14.3.0")


def test_what_cannot_be_known_is_left_and_named(world):
    ported = world.port(add_with(world, needs=["('zlib', os.getenv('ZLIB'))"], code="import os"))
    assert "`('zlib', os.getenv('ZLIB'))` cannot be known" in ported.to_do


def test_nothing_is_executed(world, tmp_path):
    ported = world.port(add_with(world, code=f"open({str(tmp_path / 'proof')!r}, 'w')"))
    assert ported.path.exists()
    assert not (tmp_path / "proof").exists()


def test_the_same_version_keeps_its_checksum(world):
    assert ONE in world.port(world.add("demo", "1.0", OLD, code=f"{SOURCE}checksums = ['{ONE}']")).text


@pytest.mark.parametrize(
    "checksums",
    [
        f"checksums = ['{ONE}']",
        f"checksums = [{{'demo-1.0.tar.gz': '{ONE}'}}]",
        f"checksums = [{{SOURCE_TAR_GZ: '{ONE}'}}]",
        f"checksums = [('{ONE}',\n              '{TWO}')]",
        f"local_sum = '{ONE}'\nchecksums = [local_sum]",
        f"local_sums = {{\n    'x86_64': '{ONE}',\n    'aarch64': '{TWO}',\n}}\nchecksums = [local_sums[ARCH]]",
        f"if ARCH == 'aarch64':\n    checksums = ['{TWO}']\nelse:\n    checksums = ['{ONE}']",
    ],
)
def test_no_checksum_of_the_old_version_stays(world, checksums):
    ported = bumped(world, f"{SOURCE}# from the project's page\n{checksums}")
    assert ONE not in ported.text
    assert TWO not in ported.text
    assert "# from the project's page" in ported.text
    assert "no checksum for demo-2.0.tar.gz" in ported.to_do
    assert ported.code == 1


@pytest.mark.parametrize(
    ("written", "expected"), [(f"'{ONE}'", TWO), (f"{{'demo-1.0.tar.gz': '{ONE}'}}", {"demo-2.0.tar.gz": TWO})]
)
def test_the_checksum_that_the_repository_has_is_taken(world, written, expected):
    world.add("demo", "2.0", OLD, code=f"{SOURCE}checksums = ['{TWO}']")
    ported = bumped(world, f"{SOURCE}checksums = [{written}]")
    assert (ported.values["checksums"], ported.to_do) == ([expected], "")


def test_a_namesake_from_another_address_gives_none(world):
    world.add("demo", "2.0", OLD, code=f"{SOURCE.replace('files', 'fork')}checksums = ['{TWO}']")
    assert TWO not in bumped(world, f"{SOURCE}checksums = ['{ONE}']").text


def test_other_files_keep_their_checksums_and_their_places(world):
    code = (
        f"{URL}sources = [SOURCE_TAR_GZ, 'data.zip']\nchecksums = [\n    '{ONE}',  # demo-1.0.tar.gz\n    '{TWO}',\n]"
    )
    ported = bumped(world, code)
    assert ported.values["checksums"] == [None, TWO]
    assert "None,  # demo-2.0.tar.gz" in ported.text
    assert "no checksum for demo-2.0.tar.gz" in ported.to_do


def part(name, version, sha256, more=""):
    return f"    ({name}, {version}, {{\n{more}        'checksums': ['{sha256}'],\n    }}),\n"


def test_only_the_extensions_that_move_lose_theirs(world):
    own_archive = part("'binding'", "'0.4'", digest("same"), "        'source_tmpl': 'demo-1.0.tar.gz',\n")
    listed = part("'helper'", "'1.0'", TWO) + own_archive + part("'Demo'", "'1.0'", ONE)
    ported = bumped(world, f"exts_defaultclass = 'PythonPackage'\nexts_list = [\n{listed}]")
    assert ported.values["exts_list"] == [
        ("helper", "1.0", {"checksums": [TWO]}),
        ("binding", "0.4", {"source_tmpl": "demo-2.0.tar.gz"}),
        ("Demo", "2.0"),
    ]


def test_a_component_leaves_a_place_for_those_after_it(world):
    listed = part("name", "version", ONE) + part("'extra'", "'5'", TWO)
    defaults = "default_component_specs = {'sources': [SOURCE_TAR_GZ], 'source_urls': ['https://example.org']}"
    components = bumped(world, f"{defaults}\ncomponents = [\n{listed}]").values["components"]
    assert [one[2]["checksums"] for one in components] == [[None], [TWO]]


def test_a_source_that_does_not_follow_the_version_is_named_and_loses_its_checksum(world):
    source = "{'download_filename': local_commit + '.tar.gz', 'filename': SOURCE_TAR_GZ}"
    ported = bumped(world, f"local_commit = 'ab12cd3'\n{URL}sources = [{source}]\nchecksums = ['{ONE}']")
    assert "still fetches the commit ab12cd3" in ported.to_do
    assert ONE not in ported.text


def with_patches(world, version, *names):
    for name in names:
        world.write("demo", name.replace("%(version)s", version), FIX + name.replace("%(version)s", version))
    digests = [digest(version), *(digest(FIX + name.replace("%(version)s", version)) for name in names)]
    patches = "patches = [\n" + "".join(f"    '{name}',\n" for name in names) + "]\n" if names else ""
    checksums = "".join(f"    '{one}',\n" for one in digests)
    return world.add("demo", version, OLD, code=f"{SOURCE}{patches}checksums = [\n{checksums}]")


def test_a_patch_is_kept_under_its_old_name_and_named(world):
    ported = world.port(with_patches(world, "1.0", "demo-%(version)s_fix.patch"), "--version", "2.0")
    assert ported.values["patches"] == ["demo-1.0_fix.patch"]
    assert ported.values["checksums"] == [None, digest(FIX + "demo-1.0_fix.patch")]
    assert "Look at demo-1.0_fix.patch" in ported.to_do


@pytest.mark.parametrize("name", ["demo-%(version)s_fix.patch", "demo-1.0_fix.patch"])
def test_a_patch_that_lies_ready_for_the_new_version_is_taken(world, name):
    world.write("demo", "demo-2.0_fix.patch", FIX)
    ported = world.port(with_patches(world, "1.0", name), "--version", "2.0")
    assert ported.values["patches"] == [name.replace("1.0", "2.0")]
    assert ported.values["checksums"] == [None, digest(FIX)]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [(["a", "b"], ["b", "c"]), (["a"], []), ([], ["a", "b"]), (["a"], ["b"]), (["b"], ["a", "b", "c"])],
)
def test_patches_are_replaced_as_a_sibling_of_that_version_has_them(world, ours, theirs):
    sibling = with_patches(world, "2.0", *(f"demo_{one}.patch" for one in theirs))
    ported = world.port(with_patches(world, "1.0", *(f"demo_{one}.patch" for one in ours)), "--version", "2.0", to=NEW)
    assert ported.text == sibling.read_text().replace("13.3.0", "14.3.0")
    assert (ported.to_do, ported.errors) == ("", [])
    assert f"The patches are as in {sibling.name}" in ported.reasons


def test_another_projects_source_with_the_same_version_stays(world):
    code = f"{URL}sources = ['demo-1.0.tgz', 'libbar-1.0.tgz', 'demo-1.0-docs.tgz']"
    ported = bumped(world, code)
    assert ported.values["sources"] == ["demo-2.0.tgz", "libbar-1.0.tgz", "demo-2.0-docs.tgz"]
    assert "1.0 was spelled out on line 12, and is now 2.0" in ported.reasons


def test_a_line_for_all_architectures_is_not_decided_by_a_rare_one(world):
    world.add("Julia", "1.11", "SYSTEM", suffix="-x86_64")
    world.add("Julia", "1.6", "SYSTEM", suffix="-aarch64")
    line = "('Julia', '1.11', '-%s' % ARCH, SYSTEM)"
    assert line in world.port(add_with(world, needs=[line])).text
