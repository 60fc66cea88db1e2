"""Effective defaults. The files are checked against real easyblock instances as well."""

import pytest

from ecreview.api import default_of
from ecreview.repository.site_code import with_site_code
from ecreview.repository.trees import Root
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files
from tests.support import NEEDS_LMOD, against_instances, completed, easyconfig_of

UNTOLD = object()
SOURCES = "'sources': ['a.tar.gz']"
SITE_EASYBLOCK = """
from easybuild.easyblocks.generic.cmakemake import CMakeMake as Base
from easybuild.framework.easyconfig import CUSTOM

FEATURES = ('mpi', 'gpu')


class SiteMake(Base):
    @staticmethod
    def extra_options(extra_vars=None):
        options = Base.extra_options(extra_vars)
        for feature in FEATURES:
            options['with_%s' % feature] = [feature == 'mpi', 'Whether to use it', CUSTOM]
        options.update({f'{name}_dir': [f'/opt/{name}', 'Where it is', CUSTOM] for name in FEATURES})
        options['separate_build_dir'][0] = False
        del options['install_libdir']
        return options

    def __init__(self, *args, **kwargs):
        super().__init__(*args, **kwargs)
        self.cfg['keepsymlinks'] = False

    def prepare_for_extensions(self):
        self.cfg['buildopts'] = 'late'
"""


def bundle(easyblock, top="", options=""):
    return f"easyblock = '{easyblock}'\n{top}\nexts_list = [('a-b', '1', {{{options}}})]\n"


def components(easyblock, top="", specs=""):
    return f"easyblock = '{easyblock}'\n{top}\ncomponents = [('part', '1', {{{SOURCES}, {specs}}})]\n"


# The file, the parameter, and its default in the file's last section.
CASES = [
    ("easyblock = 'CMakeMake'\n", "separate_build_dir", True),
    ("easyblock = 'CMakeMake'\n", "build_type", "Release"),
    ("easyblock = 'CMakeMake'\ntoolchainopts = {'debug': True}\n", "build_type", "RelWithDebInfo"),
    ("easyblock = 'CMakeNinja'\n", "build_type", "Release"),
    ("easyblock = 'ConfigureMake'\n", "build_type", None),
    ("easyblock = 'ConfigureMake'\n", "use_pip", UNTOLD),
    ("easyblock = 'CMakeMake'\nname = 'Eigen'\n", "easyblock", "EB_Eigen"),
    ("easyblock = 'PythonPackage'\n", "download_dep_fail", True),
    ("easyblock = 'PythonPackage'\nuse_pip_for_deps = True\n", "download_dep_fail", False),
    ("easyblock = 'PythonPackage'\nname = 'A-b'\n", "modulename", "a_b"),
    (bundle("PythonBundle"), "download_dep_fail", False),
    (bundle("PythonBundle", "exts_download_dep_fail = True"), "download_dep_fail", True),
    (bundle("PythonPackage", "exts_defaultclass = 'PythonPackage'"), "download_dep_fail", True),
    (bundle("PythonBundle", "use_pip = False"), "use_pip", False),
    (bundle("PythonBundle", "exts_default_options = {'use_pip': False}"), "use_pip", False),
    (bundle("PythonBundle", "buildopts = 'x'"), "buildopts", "x"),
    (bundle("PythonBundle", "postinstallcmds = ['x']"), "postinstallcmds", []),
    (bundle("PythonBundle", "start_dir = 'x'"), "start_dir", None),
    (bundle("PythonBundle", "exts_defaultclass = 'RPackage'"), "easyblock", "PythonPackage"),
    (bundle("Bundle", "exts_defaultclass = 'RPackage'"), "modulename", "a-b"),
    (bundle("CMakeMake", "exts_defaultclass = 'PythonPackage'"), "configopts", UNTOLD),
    (bundle("CMakeMake", "exts_defaultclass = 'PythonPackage'\nbuildopts = ['a', 'b']"), "buildopts", UNTOLD),
    (bundle("PythonBundle", "", "'easyblock': 'CMakePythonPackage'"), "separate_build_dir", True),
    (components("PythonBundle"), "easyblock", "PythonPackage"),
    (components("PythonBundle"), "source_urls", []),
    (components("PythonBundle", "use_pip = False"), "use_pip", True),
    (components("Bundle", "runtest = 'check'", "'easyblock': 'ConfigureMake'"), "runtest", None),
    (components("Bundle", "buildopts = 'x'", "'easyblock': 'ConfigureMake'"), "buildopts", "x"),
    (components("Bundle", "default_easyblock = 'CMakeMake'"), "build_type", "Release"),
    ("easyblock = 'SiteMake'\n", "with_mpi", True),
    ("easyblock = 'SiteMake'\n", "gpu_dir", "/opt/gpu"),
    ("easyblock = 'SiteMake'\n", "separate_build_dir", False),
    ("easyblock = 'SiteMake'\n", "install_libdir", UNTOLD),
    ("easyblock = 'SiteMake'\n", "keepsymlinks", False),
    ("easyblock = 'SiteMake'\n", "buildopts", ""),
]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("easyblocks")
    (folder / "sitemake.py").write_text(SITE_EASYBLOCK)
    return folder


def knowledge_with(folder, knowledge):
    return with_site_code(knowledge, [Root(str(folder))], Files(), Cache(None))


@pytest.mark.parametrize(("code", "name", "expected"), CASES)
def test_default(code, name, expected, knowledge, site):
    default = default_of(easyconfig_of(code, knowledge_with(site, knowledge)).sections[-1], name)
    assert (UNTOLD if default is None else default.data) == expected


@NEEDS_LMOD
def test_these_files_agree_with_real_instances(tmp_path, site):
    assert against_instances(tmp_path, {completed(code) for code, _, _ in CASES}, "--easyblocks", site) == ""


@NEEDS_LMOD
def test_released_files_agree_with_real_instances(tmp_path):
    assert against_instances(tmp_path, [], "--sample", 80, "--seed", 2) == ""


@pytest.mark.parametrize(
    "code",
    [
        "easyblock = 'NoSuchEasyblock'\n",
        "from site_values import *\neasyblock = 'PythonPackage'\n",
        "import os\neasyblock = 'PythonPackage'\nuse_pip_for_deps = os.getenv('X')\n",
        "import os\n" + bundle("PythonBundle", "exts_default_options = {'download_dep_fail': os.getenv('X')}"),
    ],
)
def test_what_cannot_be_read_is_unknown(code, knowledge):
    assert default_of(easyconfig_of(code, knowledge).sections[-1], "download_dep_fail") is None


def test_a_site_easyblock_with_computed_parameters_is_unknown(knowledge, tmp_path):
    (tmp_path / "sitemake.py").write_text(SITE_EASYBLOCK.replace("('mpi', 'gpu')", "open('features').readlines()"))
    site = knowledge_with(tmp_path, knowledge)
    assert "SiteMake" in site.easyblock_names
    assert site.easyblock("SiteMake") is None


def test_the_default_of_shared_options_is_what_all_members_have(knowledge):
    code = bundle("PythonBundle", "exts_default_options = {'download_dep_fail': False, 'modulename': 'a_b'}")
    easyconfig = easyconfig_of(code + "exts_list += [('c', '1')]\n", knowledge)
    assert default_of(easyconfig.extension_defaults, "download_dep_fail").data is False
    assert default_of(easyconfig.extension_defaults, "modulename") is None


def test_shared_options_have_a_default_though_every_member_sets_its_own(knowledge):
    easyconfig = easyconfig_of(bundle("PythonBundle", "exts_default_options = {}", "'use_pip': False"), knowledge)
    assert default_of(easyconfig.extension_defaults, "use_pip").data is True


@pytest.mark.parametrize(
    "method",
    [
        "def configure_step(self):\n        self.is_debug = self.cfg['build_type'] is None",
        "build_type = property(lambda self: self.cfg.get('build_type') or 'Debug')",
        "build_type = 'Debug'",
        "@property\n    def build_type(self):\n        return 'Debug'",
    ],
)
def test_an_easyblock_may_work_out_another_default(knowledge, tmp_path, method):
    (tmp_path / "sitemake.py").write_text(f"{SITE_EASYBLOCK}\n    {method}\n")
    easyconfig = easyconfig_of("easyblock = 'SiteMake'\n", knowledge_with(tmp_path, knowledge))
    assert default_of(easyconfig, "build_type").data is None


@pytest.mark.parametrize(
    "method",
    [
        "def __getattribute__(self, name):\n        return getattr(chosen(self), name)",
        "def __new__(cls, config):\n        return choose(config)(config)",
        "def __init__(self, config):\n        self.__class__ = choose(config)",
    ],
)
def test_no_default_is_known_of_an_easyblock_that_hands_over_to_another(knowledge, tmp_path, method):
    (tmp_path / "sitemake.py").write_text(f"{SITE_EASYBLOCK}\n    {method}\n")
    easyconfig = easyconfig_of("easyblock = 'SiteMake'\n", knowledge_with(tmp_path, knowledge))
    assert default_of(easyconfig, "separate_build_dir") is None
