"""Finding archives, comparing their checksums, and writing those."""

import hashlib
import json
import subprocess
import zlib

import pytest

from benchmarks.oracle import parsed_by_easybuild
from tests.git_repository import GitRepository, easyconfig, path_of
from tests.gnu_patch import tar_of
from tests.site_with_sources import SOURCE, only, sha256
from tests.support import NEEDS_LMOD, completed, eb_command

CONTENT = tar_of({"demo-1.0/README": "A demonstration.\n"})
RIGHT, WRONG, OTHER = sha256(CONTENT), sha256(b"wrong"), sha256(b"other")
EXTENSION = f"easyblock = 'PythonBundle'\nexts_list = [('part', '2', {{'checksums': ['{WRONG}']}})]\n"
PLAIN = f"{SOURCE}checksums = ['{WRONG}']\n"


@pytest.mark.parametrize(
    ("code", "places"),
    [
        (PLAIN, ["demo-1.0.tar.gz", "demo/demo-1.0.tar.gz", "d/demo/demo-1.0.tar.gz"]),
        (
            EXTENSION,
            [
                f"{one}part-2.tar.gz"
                for one in ("extensions/", "", "demo/extensions/", "d/demo/extensions/", "d/demo/packages/", "d/demo/")
            ],
        ),
        (f"sources = [{{'filename': 'a.tgz', 'alt_location': '7zip'}}]\nchecksums = ['{WRONG}']\n", ["0/7zip/a.tgz"]),
        (
            f"easyblock = 'Cargo'\ncrates = [('itoa', '1.0')]\nchecksums = ['{WRONG}']\n",
            ["c/crates.io/itoa-1.0.tar.gz"],
        ),
    ],
)
def test_the_layouts_are_searched_in_easybuilds_order(site, code, places):
    for place in reversed(places):
        digest = site.put(place, {"where": place})
        assert only(site.check(code), "checksum-mismatch", digest)


@NEEDS_LMOD
def test_eb_takes_the_same_files_and_accepts_what_is_filled_in(site):
    for place in ("d/demo/demo-1.0.tar.gz", "demo-1.0.tar.gz", "demo/packages/part-2.tar.gz", "demo/part-2.tar.gz"):
        site.put(place, {"where": place})
    # Not ConfigureMake, which downloads a config.guess.
    code = f"easyblock = 'Tarball'\ntoolchain = SYSTEM\n{SOURCE}"
    code += "exts_defaultclass = 'PerlModule'\nexts_list = [\n    ('part', '2'),\n]\n"
    path = site.path.with_name("demo-1.0.eb")
    path.write_text(site.fixed(code))
    places = [f"--{name}={site.top / name}" for name in ("buildpath", "installpath")]
    command, environment = eb_command(
        path, "--stop=extract", "--enforce-checksums", f"--sourcepath={site.sources}", *places
    )
    done = subprocess.run(command, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def test_a_file_beside_the_easyconfig_comes_first(site):
    site.put("d/demo/demo-1.0.tar.gz", CONTENT)
    assert only(site.check(PLAIN), RIGHT, "`d/demo/` of the source path")
    beside = site.put_beside("demo-1.0.tar.gz", {"a": ""})
    assert only(site.check(PLAIN), beside, "in the repository")


@pytest.mark.parametrize(
    "name", ["'../secret'", "'{top}/secret'", "{{'filename': 'secret', 'alt_location': '..'}}", "'link'"]
)
def test_no_other_file_of_this_machine_is_hashed(site, name):
    site.put("secret", "mine", site.top)
    (site.path.parent / "link").symlink_to(site.top / "secret")
    assert site.check(f"sources = [{name.format(top=site.top)}]\nchecksums = ['{WRONG}']\n") == []
    assert site.outcome.sources == (0, 1)


@pytest.mark.parametrize(
    ("entry", "fits"),
    [
        (repr(RIGHT), True),
        (repr((WRONG, RIGHT)), True),
        (repr((WRONG, OTHER)), False),
        (repr([RIGHT, WRONG]), False),
        (repr(hashlib.md5(CONTENT).hexdigest()), True),
        (repr(WRONG[:32]), False),
        (repr([("size", len(CONTENT)), ("sha1", hashlib.sha1(CONTENT).hexdigest())]), True),
        (repr(("crc32", f"0x{zlib.crc32(CONTENT)}")), True),
        (repr(("sha512", WRONG * 2)), False),
        (repr({"demo-1.0.tar.gz": (WRONG, RIGHT), "other.tar.gz": WRONG}), True),
        (f"{{SOURCE_TAR_GZ: '{WRONG}'}}", False),
        ("None", True),
    ],
)
def test_checksums_are_compared_as_easybuild_does(site, entry, fits):
    site.put("demo-1.0.tar.gz", CONTENT)
    assert (site.check(f"{SOURCE}checksums = [{entry}]\n") == []) is fits


def test_checksums_json_counts(site):
    site.put("demo-1.0.tar.gz", CONTENT)
    site.put_beside("checksums.json", json.dumps({"demo-1.0.tar.gz": WRONG}))
    assert only(site.check(SOURCE), "checksum-mismatch")
    assert site.fixed(SOURCE, before="") is None


def test_a_name_that_each_architecture_has_another_file_under_is_not_judged(site):
    site.put("demo-1.0.tar.gz", CONTENT)
    code = f"source_urls = ['https://example.org/%s' % ARCH]\n{SOURCE}"
    code += f"checksums = [{{'x86_64': '{WRONG}', 'aarch64': '{RIGHT}'}}[ARCH]]\n"
    assert site.check(code) == []


@pytest.mark.parametrize(
    ("before", "is_mended"),
    [
        (None, False),
        (PLAIN + "configopts = '-q'\n", False),
        (PLAIN.replace(WRONG, RIGHT), False),
        (f"source_urls = ['https://example.org/old']\n{PLAIN}", False),
        (f"version = '0.9'\n{PLAIN}", True),
        ("sources = ['another.tar.gz']\n", True),
        ("", True),
    ],
    ids=["no change", "other line", "its checksum", "its address", "its version", "source added", "file added"],
)
def test_only_a_new_source_gets_the_archives_checksum(site, before, is_mended):
    site.put("demo-1.0.tar.gz", CONTENT)
    assert only(site.check(PLAIN, before=before), "checksum-mismatch")
    assert site.fixed(PLAIN, before=before) == (completed(PLAIN.replace(WRONG, RIGHT)) if is_mended else None)


@pytest.mark.parametrize(("version", "is_mended"), [("1.0", False), ("0.9", True)])
def test_a_new_file_does_not_override_what_a_merged_one_has_for_the_same_archive(site, version, is_mended):
    site.put("demo-1.0.tar.gz", CONTENT)
    code = f"source_urls = ['https://example.org']\n{PLAIN}"
    site.put_beside(f"demo-{version}.eb", completed(f"version = '{version}'\ntoolchain = SYSTEM\n{code}"))
    assert only(site.check(code, ["checksum-mismatch", "invalid-checksum"], before=""), "checksum-mismatch")
    assert (site.fixed(code, before="") is not None) is is_mended


@pytest.mark.parametrize("entry", [repr(WRONG[:32]), repr({"demo_1.0.tar.gz": WRONG}), repr(("sha1", WRONG[:40]))])
def test_no_other_fix_replaces_a_wrong_checksum(site, entry):
    site.put("demo-1.0.tar.gz", CONTENT)
    assert RIGHT not in (site.fixed(f"{SOURCE}checksums = [{entry}]\n") or "")


@pytest.mark.parametrize("content", [b"<!doctype html><title>404</title>", CONTENT[:-9], b""])
def test_the_checksum_of_a_failed_download_is_never_written(site, content):
    site.put("demo-1.0.tar.gz", content)
    assert [site.fixed(code, before="") for code in (SOURCE, PLAIN)] == [None, None]


def test_checksums_are_filled_in_everywhere_and_the_rest_stays(site):
    names = ("tables.tgz", "demo-1.0.tar.gz", "lib-3.tar.gz", "one-1.tar.gz", "two-2.tar.gz", "three-3.tar.gz")
    tables, demo, lib, one, two, three = (site.put(name, {name: name}) for name in names)
    patch = site.put_beside("three.patch", "")
    text = site.fixed(f"""easyblock = 'PythonBundle'
sources = ['tables.tgz', SOURCE_TAR_GZ]
checksums = [
    # repacked in May
    ('{WRONG}',
     '{demo}'),
]
default_easyblock = 'ConfigureMake'
components = [
    ('lib', '3', {{
        'sources': [SOURCE_TAR_GZ],  # no later one
    }}),
]
exts_list = [
    ('one', '1'),  # first
    ('two', '2', {{
        'checksums': [None],
    }}),
    ('three', '3', {{
        'patches': ['three.patch'],
    }}),
]
""")
    values = parsed_by_easybuild(text)
    assert values["checksums"] == [tables, (WRONG, demo)]
    assert [part[2]["checksums"] for part in values["components"] + values["exts_list"]] == [
        *([lib], [one], [two]),
        [{"three-3.tar.gz": three}, {"three.patch": patch}],
    ]
    assert all(comment in text for comment in ("# repacked in May", "# no later one", "# first"))


def test_the_closing_line_counts_and_the_three_ways_agree(site, ecreview):
    site.put("demo-1.0.tar.gz", CONTENT)
    site.path.write_text(completed(f"sources = [SOURCE_TAR_GZ, 'absent.tgz']\nchecksums = ['{WRONG}', '{OTHER}']\n"))
    before = sorted(site.sources.rglob("*"))

    def run(*arguments, **variables):
        return ecreview("check", site.path, "--select", "checksum-mismatch", *arguments, env=variables)

    named = run("--source-path", f"{site.root}:{site.sources}").stdout
    assert named.endswith("Checked 1 file: 1 error. 1 of 2 sources was not at hand, and not looked at.\n")
    assert run(EASYBUILD_SOURCEPATH=str(site.sources)).stdout == named
    (site.top / "ecreview.toml").write_text('source-path = ["sources"]\n')
    assert json.loads(run("--format", "json", "--no-cache").stdout)["sources"] == {"looked_at": 1, "not_looked_at": 1}
    off = run("--source-path", "", EASYBUILD_SOURCEPATH=str(site.sources))
    assert (off.stdout, "no sources are read" in off.stderr) == ("Checked 1 file: nothing to remark.\n", True)
    assert sorted(site.sources.rglob("*")) == before


def test_what_accepts_a_finding_outlives_a_run_without_the_archive(site, ecreview):
    site.put("demo-1.0.tar.gz", CONTENT)
    site.path.write_text(completed(f"# ecreview: ignore-file[unmet-requirement]\n{PLAIN}"))
    baseline = site.top / "baseline.json"
    usual = (
        "check",
        site.path,
        "--select",
        "checksum-mismatch,unmet-requirement,unused-suppression",
        "--baseline",
        baseline,
    )
    ecreview(*usual, "--source-path", site.sources, "--update-baseline")
    accepted = baseline.read_text()
    assert [one["rule"] for one in next(iter(json.loads(accepted)["files"].values()))] == ["checksum-mismatch"]
    assert ecreview(*usual, "--source-path", site.root).stderr == ""
    ecreview(*usual, "--update-baseline")
    assert baseline.read_text() == accepted
    site.put("demo-1.0.tar.gz", {"changed": "again"})
    assert ecreview(*usual, "--source-path", site.sources).returncode == 1


def test_a_change_that_touches_the_file_hears_the_alarm_and_a_bump_is_mended(tmp_path, ecreview):
    repository, sources = GitRepository.like_upstream(tmp_path), tmp_path / "untracked"
    code = f"source_urls = ['https://example.org']\n{SOURCE}checksums = ['{WRONG}']"
    repository.commit({path_of(): easyconfig(extra=code)})
    sources.mkdir()
    (sources / "demo-1.0.tar.gz").write_bytes(CONTENT)
    (sources / "demo-1.1.tar.gz").write_bytes(newer := tar_of({"demo-1.1/README": ""}))
    touched = easyconfig(extra=code + "\n\nconfigopts = '--quiet'")
    repository.write({path_of(): touched, path_of(version="1.1"): easyconfig(version="1.1", extra=code)})
    arguments = ("--base", "develop", "--source-path", sources, "--fix", "--unsafe-fixes", "--format", "json")
    findings = json.loads(ecreview("check", *arguments, cwd=repository.top).stdout)["findings"]
    assert [(one["path"], one["rule"]) for one in findings if one["severity"] == "error"] == [
        (path_of(), "checksum-mismatch")
    ]
    assert (repository.top / path_of()).read_text() == touched
    assert sha256(newer) in (repository.top / path_of(version="1.1")).read_text()


@pytest.mark.parametrize(
    ("options", "kept"),
    [
        ("{'modulename': 'p'}", "\n        'modulename': 'p',"),
        ("{\n        # why\n    }", "\n        # why"),
        ("{}", ""),
    ],
)
def test_an_extensions_options_make_room(site, options, kept):
    digest = site.put("part-2.tar.gz", CONTENT)
    fixed = site.fixed(f"easyblock = 'PythonBundle'\nexts_list = [\n    ('part', '2', {options}),\n]\n")
    assert f"('part', '2', {{{kept}\n        'checksums': ['{digest}'],\n    }}),\n" in fixed


def test_the_checksum_of_one_architectures_file_is_keyed(site):
    site.put("demo-x86_64.tar.gz", CONTENT)
    assert parsed_by_easybuild(site.fixed("sources = ['demo-%(arch)s.tar.gz']\n"))["checksums"] == [
        {"demo-x86_64.tar.gz": RIGHT}
    ]


def test_a_comment_with_the_old_files_name_follows(site):
    site.put("demo-1.0.tar.gz", CONTENT)
    fixed = site.fixed(f"{SOURCE}checksums = [\n    '{WRONG}',  # demo-0.9.1.tar.gz\n]\n", before="")
    assert f"'{RIGHT}',  # demo-1.0.tar.gz\n" in fixed


def test_a_port_fills_in_what_the_original_lacked(world, tmp_path):
    (tmp_path / "demo-2.tar.gz").write_bytes(CONTENT)
    original = world.add("demo", "1", "GCC/13.3.0", code=f"source_urls = ['https://example.org']\n{SOURCE}")
    assert world.port(original, "--version", "2", "--source-path", tmp_path, to=None).values["checksums"] == [RIGHT]
