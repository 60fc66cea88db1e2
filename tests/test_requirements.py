"""What Python and R packages ask for, against what the easyconfigs provide."""

import re
import subprocess
import sys

import pytest

from ecreview.api import Need
from tests.site_with_sources import PYTHON, SOURCE, only, zip_of
from tests.support import completed

PACKAGE = f"easyblock = 'PythonPackage'\n{SOURCE}"
RECORD = "Metadata-Version: {}\nName: demo\nVersion: 1.0\n{}Requires-Dist: absent>=1\n"
POETRY = '[build-system]\nbuild-backend = "poetry.core.masonry.api"\n[tool.poetry.dependencies]\npython = "^3.9"\n'


def project(*needs, more=""):
    return f"[project]\nname = 'demo'\ndependencies = {list(needs)!r}\n{more}"


def put(site, files):
    site.put("demo-1.0.tar.gz", {f"demo-1.0/{name}": text for name, text in {"README": "", **files}.items()})


def lacking(findings):
    return sorted(re.search(r"`([\w.-]+)", one)[1] for one in findings)


@pytest.mark.parametrize(
    ("files", "is_known"),
    [
        ({"pyproject.toml": project("absent")}, True),
        ({"pyproject.toml": "\ufeff" + project("absent").replace("\n", "\r\n")}, True),
        ({"pyproject.toml": project(), "PKG-INFO": RECORD.format("2.4", "")}, False),
        ({"pyproject.toml": "[project]\ndynamic = ['dependencies']\n", "PKG-INFO": RECORD.format("2.4", "")}, True),
        (
            {"pyproject.toml": "[tool.setuptools.dynamic]\ndependencies.file = 'r.txt'\n", "r.txt": "absent  # why\n"},
            True,
        ),
        ({"pyproject.toml": POETRY + 'absent = "^1.2"\n'}, True),
        ({"pyproject.toml": POETRY + 'absent = {version = "^1.2", optional = true}\n'}, False),
        (
            {
                "setup.cfg": "[options]\ninstall_requires =\n  absent\n",
                "setup.py": "import setuptools\nsetuptools.setup()",
            },
            True,
        ),
        ({"setup.cfg": "[options]\ninstall_requires = absent\n", "setup.py": "setup(**options)"}, False),
        ({"PKG-INFO": RECORD.format("2.1", "")}, True),
        ({"PKG-INFO": RECORD.format("2.4", "Dynamic: Requires-Dist\n"), "setup.py": "setup(name='demo')"}, False),
        ({"PKG-INFO": RECORD.format("2.1", ""), "setup.py": "setup(install_requires=['absent'])"}, True),
        ({"PKG-INFO": RECORD.format("2.1", ""), "setup.py": "n = ['absent']\nsetup(install_requires=n)"}, True),
        (
            {
                "PKG-INFO": RECORD.format("2.1", ""),
                "setup.py": "n = []\nif old: n += ['absent']\nsetup(install_requires=n)",
            },
            False,
        ),
        ({"setup.py": "open('ran', 'w')\nsetup(install_requires=['absent'])"}, False),
        ({"pyproject.toml": "[project\n", "setup.py": "print 'old'", "setup.cfg": "\0[", "PKG-INFO": "\xff"}, False),
        ({"pyproject.toml": "project = 3\nbuild-system = {requires = [1, '???'], build-backend = []}\n"}, False),
    ],
)
def test_only_what_needs_no_running_is_known(site, files, is_known):
    put(site, files)
    assert lacking(site.check(PACKAGE + PYTHON)) == ["absent"] * is_known


def test_it_says_what_pip_check_says(site):
    needs = {
        "top": [
            "Low_Level>=2",
            "mid[fast]~=1.4",
            "old; python_version<'3.8'",
            "gone; sys_platform=='linux'",
            "x; extra=='x'",
        ],
        "mid": ["low-level!=1.9.*", "pre>=1.0a1,<2", "win; os_name=='nt'", "speed; extra=='fast'"],
        "low_level": ["top==3.0"],
        "pre": [],
    }
    versions = {"top": "3.0.0", "mid": "1.5", "low_level": "1.9.1", "pre": "1.1rc1"}
    for name, version in versions.items():
        record = f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n" + "".join(
            f"Requires-Dist: {one}\n" for one in needs[name]
        )
        site.put(f"{name}-{version}-py3-none-any.whl", zip_of({f"{name}-{version}.dist-info/METADATA": record}))
        site.put(f"installed/{name}-{version}.dist-info/METADATA", record, site.top)
    command = [sys.executable, "-m", "pip", "check"]
    said = subprocess.run(
        command, env={"PYTHONPATH": str(site.top / "installed")}, capture_output=True, text=True
    ).stdout
    theirs = re.findall(r"(?m)^(top|mid|low.level|pre) \S+ (?:requires|has requirement) ([\w-]+)", said)
    code = f"easyblock = 'PythonBundle'\n{PYTHON}exts_default_options = {{'source_tmpl': SOURCE_PY3_WHL}}\n"
    code += f"exts_list = {list(versions.items())}\n"
    ours = re.findall(r"\] (\S+) \S+ requires `([\w-]+)", "\n".join(site.check(code)))
    assert sorted(ours) == sorted(theirs) != []


@pytest.mark.parametrize(
    ("command", "left"),
    [
        ("export CFLAGS=-O0 && ", ["absent", "other"]),
        ("sed -i 's/x86/any/' src/main.c && ", ["absent", "other"]),
        ("sed -i -e '/^license/d' -e 's/absent>=1/absent/' pyproject.toml && ", ["other"]),
        ("sed -i 's/==/>=/g' pyproject.toml && ", []),
        ("sed -i '/^dependencies/,/]/d' pyproject.toml && ", []),
        ("sed -i 3d pyproject.toml && ", []),
        ("rm pyproject.toml && ", []),
        ("cd python && ", []),
        ("python tools/prepare.py && ", []),
    ],
)
def test_what_a_command_may_change_is_unknown(site, command, left):
    put(site, {"pyproject.toml": project("absent>=1", "other")})
    assert lacking(site.check(f'{PACKAGE}{PYTHON}preinstallopts = "{command}"\n')) == left


def test_the_metadata_is_read_after_the_patches_and_in_the_start_folder(site):
    put(site, {"python/pyproject.toml": project("absent"), "pyproject.toml": project("not-this")})
    old, new = (project(name).splitlines()[-1] for name in ("absent", "patched-in"))
    site.put_beside(
        "fix.patch", f"--- a/python/pyproject.toml\n+++ b/python/pyproject.toml\n@@ -3 +3 @@\n-{old}\n+{new}\n"
    )
    assert lacking(site.check(f"{PACKAGE}{PYTHON}patches = ['fix.patch']\nstart_dir = 'python'\n")) == ["patched-in"]


@pytest.mark.parametrize(
    ("need", "name", "code", "easyblock", "is_met"),
    [
        ("torch>=9", "PyTorch", PYTHON, "PythonPackage", True),
        ("torchvision", "PyTorch", PYTHON, "PythonPackage", False),
        ("opencv-python-headless", "OpenCV", PYTHON, "CMakeMake", True),
        ("beautifulsoup4", "Soup", f"sources = ['beautifulsoup4-%(version)s.tar.gz']\n{PYTHON}", "PythonPackage", True),
        ("h11", "h5py", PYTHON, "PythonPackage", False),
        ("protobuf", "protobuf", "", "CMakeMake", False),
        ("inner>=2", "kit", f"{PYTHON}exts_list = [('inner', '2.1')]\n", "PythonBundle", True),
        ("inner>=3", "kit", f"{PYTHON}exts_list = [('inner', '2.1')]\n", "PythonBundle", False),
        ("inner", "kit", "exts_defaultclass = 'RPackage'\nexts_list = [('inner', '2.1')]\n", "Bundle", False),
        ("pinned>=9", "pinned", f"sources = ['1a2b3c4d.tar.gz']\n{PYTHON}", "PythonPackage", True),
        ("absent", "broken", "dependencies = [('nowhere', '1')]\n", "Bundle", True),
    ],
)
def test_a_dependency_may_provide_it_under_another_name(site, need, name, code, easyblock, is_met):
    put(site, {"pyproject.toml": project(need)})
    site.add(name, "1.0", code, easyblock)
    assert (site.check(f"{PACKAGE}dependencies = [('Python', '3.12.3'), ('{name}', '1.0')]\n") == []) is is_met


@pytest.mark.parametrize(
    ("others", "added"),
    [
        (["wanted"], "wanted"),
        (["wanted", "A-bundle"], "wanted"),
        (["A-bundle", "app"], "A-bundle"),
        (["A-bundle", "B-bundle"], None),
        (["app"], None),
    ],
)
def test_a_provider_is_added_once_if_one_stands_out(site, others, added):
    put(site, {"pyproject.toml": project("wanted>=1", "also", more="[build-system]\nrequires = ['wanted']\n")})
    for name in others:
        parts = [("wanted", "1.0"), ("also", "1.0"), *([(name, "1.0")] if name == "app" else [])]
        site.add(name, "1.0", f"{PYTHON}exts_list = {parts}\n")
    fixed = site.fixed(PACKAGE + PYTHON, ["unmet-requirement", "missing-build-backend"])
    assert (fixed and re.findall(r"\('([\w-]+)', '1.0'\)", fixed)) == (added and [added])
    assert "builddependencies" not in (fixed or "")


@pytest.mark.parametrize(
    ("requires", "setup", "said"),
    [
        ("flit_core", "", "error"),
        ("Cython", "from Cython.Build import cythonize", "error"),
        ("Cython", "import helpers", "warning"),
        ("Cython", "try:\n    import Cython\nexcept ImportError:\n    pass", None),
        ("pkgconfig", "import helpers", None),
        ("versioneer", "import versioneer", None),
        ("types-psutil", "", None),
        ("cython; os_name=='nt'", "", None),
    ],
)
def test_a_build_requirement_counts_if_the_build_uses_it(site, requires, setup, said):
    backend = "build-backend = 'flit_core.buildapi'" if requires == "flit_core" else ""
    put(
        site,
        {
            "pyproject.toml": f'[build-system]\nrequires = ["{requires}"]\n{backend}\n',
            "setup.py": setup,
            "versioneer.py": "",
        },
    )
    findings = site.check(PACKAGE + PYTHON)
    assert only(findings, f"{said}[missing-build-backend]") if said else findings == []
    assert site.check(f"{PACKAGE}{PYTHON}pip_no_build_isolation = False\n") == []


@pytest.mark.parametrize(
    ("versions", "version", "fits"),
    [(">= 1.10", "1.9-5", False), (">= 1.2-3", "1.2.3", True), ("> 1.0", "1.0.0", False), ("== 2.0", "main", True)],
)
def test_versions_of_r_packages_are_compared_as_r_does(versions, version, fits):
    assert Need("R", "run", "x", versions).accepts(version) is fits


def test_an_extra_brings_those_that_it_names(site):
    extras = "[project.optional-dependencies]\nall = ['demo[cli]']\ncli = ['absent', 'demo[all]']\ndocs = ['other']\n"
    put(site, {"pyproject.toml": project(more=extras)})
    assert lacking(site.check(f"{PACKAGE}{PYTHON}use_pip_extras = 'all'\n")) == ["absent"]


@pytest.mark.parametrize(
    ("need", "advice"),
    [
        ("numpy", "kit-1.0-gfbf-2024a has numpy 2.0: take a toolchain"),
        ("inner>=3", "has inner 2.1, which does not fit"),
    ],
)
def test_what_has_it_out_of_reach_is_named(site, need, advice):
    put(site, {"pyproject.toml": project(need)})
    site.add("A-bundle", "1.0", f"{PYTHON}exts_list = [('inner', '2.1')]\n")
    # Others depend on it, but it has the package only for itself.
    site.add("app", "1.0", f"{PYTHON}exts_list = [('inner', '3.0'), ('app', '1.0')]\n")
    site.add("user", "1.0", "dependencies = [('app', '1.0')]\n")
    higher = "easyblock = 'PythonBundle'\nname = 'kit'\ntoolchain = {'name': 'gfbf', 'version': '2024a'}\n"
    site.put("k/kit/kit-1.0-gfbf-2024a.eb", completed(f"{higher}{PYTHON}exts_list = [('numpy', '2.0')]\n"), site.root)
    assert only(site.check(PACKAGE + PYTHON), advice)
    assert site.fixed(PACKAGE + PYTHON, ["unmet-requirement"]) is None
