"""Which entries of an easystack have no easyconfig, against the installed release and the real `eb`."""

import json
import subprocess

import pytest

from tests.support import NEEDS_LMOD, completed, eb_command

RULE = "unresolved-easystack-entry"
HDF5 = "HDF5-1.14.6-gompi-2025b.eb"


@pytest.fixture
def check(ecreview, tmp_path):
    def run(*entries, name="stack.yml", options=()):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("easyconfigs:\n" + "".join(f"  - {one}\n" for one in entries))
        result = ecreview("check", "--profile", "strict", "--select", RULE, "--format", "json", *options, name)
        assert result.returncode in (0, 1), result.stderr
        return {entries[one["line"] - 2]: one for one in json.loads(result.stdout)["findings"]}

    return run


def with_options(name, options):
    return f"{name}: {{options: {{{options}}}}}"


# What is written, what the message names first, and whether a fix writes that.
NEAREST = [
    ("HDF5-1.14.6-foss-2025b.eb", HDF5, True),
    ("HDF5-1.14.6-intel-2025b.eb", "HDF5-1.14.6-iimpi-2025b.eb", True),
    ("hdf5-1.14.6-gompi-2025b.eb", HDF5, True),
    ("HFD5-1.14.6-gompi-2025b.eb", HDF5, True),
    ("HDF5-v1.14.6-gompi-2025b.eb", HDF5, True),
    ("HDF5/1.14.6-gompi-2025b", HDF5[:-3], True),
    ("HDF5_1.14.6-gompi-2025b.eb", HDF5, True),
    ("HDF5-1.14.6-gompi2025b.eb", HDF5, True),
    ("HDF5-1.14.6-gompi-2025b.eb.eb", HDF5, True),
    ("HDF5-1.14.6-gompi-2025b.ed", HDF5, True),
    ("HDF5-1.14-gompi-2025b.eb", HDF5, True),
    ("HDF5-gompi-2025b.eb", HDF5, True),
    ("HDF5-1.14.6-gompi-2025b-debug.eb", HDF5, False),
    ("HDF5-1.14.6-fos-2025b.eb", HDF5, True),
    ("HDF5-1.14.6-gompi-2052b.eb", HDF5, True),
    ("Qt-6.7.2-GCCcore-13.3.0.eb", "Qt6-6.7.2-GCCcore-13.3.0.eb", True),
    ("pandas-2.2.2-gfbf-2024a.eb", "SciPy-bundle-2024.05-gfbf-2024a.eb", False),
    ("zlib-1.2.13-GCCcore-14.3.0.eb", "zlib-1.3.1-GCCcore-14.3.0.eb", False),
    ("HDF5-9.9.9-gompi-2025b.eb", HDF5, False),
    ("XZ-5.8.1-GCCore-14.3.0.eb", "XZ-5.8.1-GCCcore-14.3.0.eb", True),
    ("XZ-5.8.1-GCC-14.3.0.eb", "XZ-5.8.1-GCCcore-14.3.0.eb", True),
    ("XZ-5.8.1-GCCcore-14.3.eb", "XZ-5.8.1-GCCcore-14.3.0.eb", True),
    ("XZ-5.8.1-GCCcore-2025b.eb", "XZ-5.8.1-GCCcore-14.3.0.eb", True),
    ("XZ-5.8.1-foss-2025b.eb", "XZ-5.8.1-GCCcore-14.3.0.eb", True),
    ("XZ-5.4.5-GCCcore-14.3.0.eb", "XZ-5.8.1-GCCcore-14.3.0.eb", False),
    ("GSL-2.8-GCCcore-14.3.0.eb", "GSL-2.8-GCC-14.3.0.eb", True),
    ("Python-3.13.1-GCCcore-14.3.0.eb", "Python-3.13.5-GCCcore-14.3.0.eb", False),
    ("CUDA-12.6.0-GCCcore-13.3.0.eb", "CUDA-12.6.0.eb", True),
    ("CUDA-12.6.0-system.eb", "CUDA-12.6.0.eb", True),
    ("cuDNN-9.5.0.50.eb", "cuDNN-9.5.0.50-CUDA-12.6.0.eb", True),
    ("NCCL-2.22.3-GCCcore-13.3.0.eb", "NCCL-2.22.3-GCCcore-13.3.0-CUDA-12.6.0.eb", True),
    ("NCCL-2.22.3-GCCcore-13.3.0-CUDA-12.6.eb", "NCCL-2.22.3-GCCcore-13.3.0-CUDA-12.6.0.eb", True),
    ("NCCL-2.22.3-CUDA-12.6.0-GCCcore-13.3.0.eb", "NCCL-2.22.3-GCCcore-13.3.0-CUDA-12.6.0.eb", True),
    ("SciPy-2024.05-gfbf-2024a.eb", "SciPy-bundle-2024.05-gfbf-2024a.eb", True),
    ("scipy-bundle-2024.05-foss-2024a.eb", "SciPy-bundle-2024.05-gfbf-2024a.eb", True),
    ("FFTW-3.3.10-gompi-2024a.eb", "FFTW-3.3.10-GCC-13.3.0.eb", False),
    ("foss-2025c.eb", "foss-2025b.eb", False),
]


def test_the_nearest_name(check):
    found = check(*(written for written, _, _ in NEAREST))
    said = [(one, found[one]["message"].split("`")[3].removesuffix(".eb"), bool(found[one]["fix"])) for one in found]
    assert said == [(written, meant.removesuffix(".eb"), is_fixed) for written, meant, is_fixed in NEAREST]


def test_the_other_entries_tell_the_generation(check):
    ambiguous = "XZ-5.4.5-GCCcore-14.3.0.eb"
    assert "XZ-5.8.1-GCCcore-14.3.0.eb" in check(HDF5, ambiguous)[ambiguous]["fix"]["title"]
    assert "XZ-5.4.5-GCCcore-13.3.0.eb" in check(ambiguous, name="2024a.yml")[ambiguous]["message"].split("`")[3]


def test_a_tree_that_is_out_of_sight_gives_one_warning(check):
    (finding,) = check(*(f"HDF5-1.14.6-sitechain-{year}.03.eb" for year in range(20, 26))).values()
    assert finding["severity"] == "warning"
    assert "5 more" in finding["message"]


def test_what_cannot_be_seen_is_not_reported(check):
    assert not check(
        with_options("Ours-1.0.eb", "from-pr: 1"),
        with_options("Ours-1.0.eb", "from-commit: 0a"),
        with_options("Ours-1.0.eb", "from_pr: 1"),
        with_options("Ours-1.0.eb", "robot-paths: '/opt/site:'"),
        with_options("Ours-1.0.eb", "robot: /opt/site"),
        with_options("Ours-1.0.eb", "consider-archived-easyconfigs: true"),
        "{Ours-1.0.eb: null, options: {from-pr: 1}}",
        "/cvmfs/site/Ours-1.0.eb",
        "../../elsewhere/Ours-1.0.eb",
        "Ours-${VERSION}.eb",
    )


@pytest.mark.parametrize(
    ("release", "severities"), [("4.9.1", ["warning", "hint"]), ("99.0.0", ["warning"])], ids=["older", "newer"]
)
def test_another_release_has_other_files(check, release, severities):
    entries = [HDF5.lower(), HDF5.replace("gompi", "foss"), "HDF5-1.8.9-goolf-1.4.10.eb", "Ours-1.0.eb"]
    found = check(*entries, name=f"site-eb-{release}.yml")
    assert [(name, one["severity"]) for name, one in found.items()] == list(zip(entries, severities))


@NEEDS_LMOD
def test_eb_misses_the_same_entries(check, tmp_path):
    (tmp_path / ".git").mkdir()
    for path in ("own-1.eb", "site/t/tool/tool-1.eb", "site/__archive__/o/old/old-1.eb"):
        (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / path).write_text(completed("toolchain = SYSTEM"))
    is_found = {
        "zlib-1.3.1": True,
        "own-1.eb": True,
        "site/t/tool/tool-1.eb": True,
        f"{tmp_path}/own-1": True,
        with_options("zlib-1.3.1.eb", "robot: false"): True,
        with_options("zlib-1.3.1.eb", "robot-paths: 'site:'"): True,
        with_options("tool-1.eb", "robot-paths: site"): True,
        with_options("old-1.eb", "robot: site, consider-archived-easyconfigs: true"): True,
        "Zlib-1.3.1.eb": False,
        "site/zlib-1.3.1.eb": False,
        f"{tmp_path}/own-2.eb": False,
        with_options("zlib-1.3.1.eb", "robot-paths: site"): False,
        with_options("zlib-1.3.9.eb", "try-software-version: 1.3.9"): False,
        with_options("old-1.eb", "robot: site"): False,
    }
    assert set(check(*is_found)) == {entry for entry in is_found if not is_found[entry]}
    command, environment = eb_command("--dry-run", "--prefix", tmp_path / ".eb", "--easystack", "stack.yml")
    groups = [[entry for entry in is_found if is_found[entry]], *([entry] for entry in is_found if not is_found[entry])]
    for group in groups:
        (tmp_path / "stack.yml").write_text("easyconfigs:\n" + "".join(f"  - {one}\n" for one in group))
        result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert (result.returncode == 0) == is_found[group[0]], result.stderr
        assert is_found[group[0]] or "not found" in result.stderr or "Can't find path" in result.stderr
