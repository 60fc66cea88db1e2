"""What the engine takes for safe, whatever the rule says."""

import os

import pytest

from ecreview.engine.proof.prover import Prover
from ecreview.repository.repository import Repository
from ecreview.repository.trees import Root
from ecreview.storage.cache import Cache
from ecreview.storage.files import Files
from ecreview.syntax.source import SourceFile
from ecreview.syntax.span import Edit, Span
from tests.support import DEMO, RELEASE, completed

BUNDLE = "easyblock = 'PythonBundle'\n"
PARTS = "easyblock = 'Bundle'\ndefault_easyblock = 'CMakeMake'\n"
AMBER = "easyblock = 'EB_Amber'\n"
HOST = "import os\n"


@pytest.fixture(scope="module")
def doubt(knowledge):
    repository = Repository([Root(str(RELEASE))], knowledge, Files(), Cache(None))

    def of(text, old, new, name=DEMO, mode=None):
        """`old` and `new` may be lists, for several edits."""
        source = SourceFile(os.path.abspath(name), (completed(text) if name == DEMO else text).encode(), 0o640)
        pairs = zip(old, new) if isinstance(old, list) else [(old, new)]
        starts = [(source.text.rindex(was), was, now) for was, now in pairs]
        edits = sorted(Edit(Span(start, start + len(was)), now) for start, was, now in starts)
        return Prover(source, repository).doubt(edits, source.edited(edits, mode))

    return of


@pytest.mark.parametrize(
    ("text", "old", "new"),
    [
        ("sources = ['demo-1.0.tar.gz']\n", "'demo-1.0.tar.gz'", "SOURCE_TAR_GZ"),
        ("keepsymlinks = True\n", "keepsymlinks = True\n", ""),
        ("easyblock = 'CMakeMake'\nbuild_type = 'Release'\n", "build_type = 'Release'\n", ""),
        ("toolchainopts = {'optarch': True, 'pic': True}\n", "'optarch': True, ", ""),
        (AMBER + "modextravars = {'AMBERHOME': '%(installdir)s', 'A': '1'}\n", "'AMBERHOME': '%(installdir)s', ", ""),
        ("patches = []\n", "patches = []\n", ""),
        (
            "sanity_check_paths = {'dirs': [], 'files': ['a']}\n",
            "'dirs': [], 'files': ['a']",
            "'files': ['a'], 'dirs': []",
        ),
        ("dependencies = [('zlib', '1.3.1', '', ('GCCcore', '13.3.0'))]\n", ", '', ('GCCcore', '13.3.0')", ""),
        ("dependencies = [('zlib', '1.3.1'), ('XZ', '5.4.5'), ('zlib', '1.3.1')]\n", ", ('zlib', '1.3.1')", ""),
        ("toolchain = {'name': 'dummy', 'version': ''}\n", "{'name': 'dummy', 'version': ''}", "SYSTEM"),
        ("configure_opts = '-a'\n", "configure_opts", "configopts"),
        ("libs = 'z'\nconfigopts = libs\n", ["libs =", "= libs"], ["local_libs =", "= local_libs"]),
        (BUNDLE + "exts_list = [('a', '1', {'use_pip': True})]\n", ", {'use_pip': True}", ""),
        (BUNDLE + "exts_list = [('a-b', '1', {'modulename': 'a_b'})]\n", "'modulename': 'a_b'", ""),
        (BUNDLE + "exts_list = [('a', '2', {'source_tmpl': 'a-2.zip'})]\n", "-2.", "-%(version)s."),
        (HOST + "sources = ['demo-1.0.zip', os.getenv('A')]\n", "'demo-1.0.zip'", "SOURCE_ZIP"),
        (HOST + "root = os.getenv('A')\nconfigopts = root + '/x'\n", ["root =", "= root"], ["_root =", "= _root"]),
        (HOST + "configopts = os.getenv('A')\nlocal_x = 1\n", "local_x = 1\n", ""),
        ("configopts = '%(version)s' % locals()\n", " % ", "  %  "),
        ("def f():\n    return 1\nsources = ['demo-1.0.zip']\nmaxparallel = f()\n", "'demo-1.0.zip'", "SOURCE_ZIP"),
        ("local_a = {'x86_64': 'a'}[ARCH]\nconfigopts = local_a + '1.0'\n", "'1.0'", "version"),
        (
            "maxparallel = 1  # one at a time\n",
            ["maxparallel", "  # one at a time"],
            ["# one at\n# a time\nmaxparallel", ""],
        ),
        ("maxparallel = 1  # teh least\n", "teh", "the"),
    ],
)
def test_what_keeps_every_effective_value_is_proved(doubt, text, old, new):
    assert doubt(text, old, new) is None


@pytest.mark.parametrize(
    ("text", "old", "new", "reason"),
    [
        ("maxparallel = 1\n", "= 1", "= 2", "`maxparallel`"),
        ("runtest = True\n", "True", "1", "`runtest`"),
        ("parallel = 16\n", "parallel", "maxparallel", "parallel`"),
        ("configopts = '%%(installdir)s'\n", "%%", "%", "`configopts`"),
        ("exts_filter = ('%(ext_name)s 1.0', '')\n", " 1.0", " %(version)s", "`exts_filter`"),
        ("modextravars = {'A': '1', 'B': '$A'}\n", "'A': '1', 'B': '$A'", "'B': '$A', 'A': '1'", "`modextravars`"),
        ("description = ''\n", "description = ''\n", "", "`description`"),
        ("github_account = 'x'\nsource_urls = [GITHUB_SOURCE]\n", "github_account = 'x'\n", "", "github_account"),
        # Defaults
        (
            "easyblock = 'EB_QuantumESPRESSO'\ntest_suite_allow_failures = []\n",
            "test_suite_allow_failures = []\n",
            "",
            "`test_suite_allow_failures`",
        ),
        (
            AMBER + "modextravars = {'AMBERHOME': '%(installdir)s', 'A': '$AMBERHOME'}\n",
            "'AMBERHOME': '%(installdir)s', ",
            "",
            "`modextravars`",
        ),
        (
            "easyblock = 'CMakeMake'\ntoolchainopts = {'debug': True}\nbuild_type = 'Release'\n",
            "build_type = 'Release'\n",
            "",
            "`build_type`",
        ),
        ("easyblock = 'Unheard'\nkeepsymlinks = True\n", "keepsymlinks = True\n", "", "`keepsymlinks`"),
        ("easyblock = 'Unheard'\nflavour = 'a'\n", "flavour", "local_flavour", "`flavour`"),
        (
            BUNDLE + "download_dep_fail = True\nexts_list = [('a', '1')]\n",
            "download_dep_fail = True\n",
            "",
            "`download_dep_fail`",
        ),
        (
            "exts_defaultclass = 'PythonPackage'\nexts_list = [('a', '1', {'download_dep_fail': True})]\n",
            "'download_dep_fail': True",
            "",
            "of `a`",
        ),
        (BUNDLE + "use_pip = False\nexts_list = [('a', '1', {'use_pip': True})]\n", "'use_pip': True", "", "of `a`"),
        (BUNDLE + "exts_list = [('a', '1', {'use_pip': False, 'use_pip': True})]\n", ", 'use_pip': True", "", "of `a`"),
        (
            BUNDLE + "exts_default_options = {'modulename': 'x'}\nexts_list = [('a', '1')]\n",
            "'modulename': 'x'",
            "",
            "of `a`",
        ),
        # Whose templates
        (BUNDLE + "exts_list = [('a', '2', {'source_tmpl': 'a-1.0.zip'})]\n", "-1.0.", "-%(version)s.", "of `a`"),
        (BUNDLE + "preinstallopts = 'V=1.0 '\nexts_list = [('a', '2')]\n", "V=1.0", "V=%(version)s", "of `a`"),
        (PARTS + "start_dir = 'demo'\ncomponents = [('a', '2', {})]\n", "'demo'\nc", "'%(name)s'\nc", "of `a`"),
        (PARTS + "components = [('a', '2', {}), ('b', '1', {})]\n", ", ('b', '1', {})", "", "`components`"),
        # Dependencies
        (
            "toolchain = {'name': 'gofb', 'version': '1'}\ndependencies = [('a', '1', '', ('gofb', '1'))]\n",
            ", '', ('gofb', '1')",
            "",
            "`dependencies`",
        ),
        ("dependencies = [('zlib', '1.3.1', '', SYSTEM)]\n", ", '', SYSTEM", "", "`dependencies`"),
        ("dependencies = [('zlib', '1.3.1'), ('XZ', '5.4.5')]\n", ", ('XZ', '5.4.5')", "", "`dependencies`"),
        (
            "builddependencies = [('zlib', '1.3.1')]\ndependencies = [('zlib', '1.3.1')]\n",
            "dependencies = [('zlib', '1.3.1')]\n",
            "",
            "dependencies`",
        ),
        (
            "toolchain = {'name': 'system', 'version': '', 'hidden': True}\n",
            "{'name': 'system', 'version': '', 'hidden': True}",
            "SYSTEM",
            "`toolchain`",
        ),
        # Architectures
        ("configopts = '--for=x86_64'\n", "x86_64", "%(arch)s", "on aarch64"),
        ("configopts = 'a'\nif ARCH == 'riscv64':\n    configopts = 'b'\n", "'b'", "'c'", "on riscv64"),
        ("configopts = 'a'\nif ARCH == 's390x':\n    configopts = 'b'\n", "'b'", "'c'", "on s390x"),
        ("dependencies = [('Java', {'arch=POWER': '8', 'arch=*': '11'})]\n", "'8'", "'9'", "on ppc64le"),
        # Effects, and what cannot be known
        ("patches = ['a', 'b']\nlocal_x = patches.pop()\n", "local_x = patches.pop()\n", "", "`patches`"),
        (HOST + "local_x = os.system('true')\n", "local_x = os.system('true')\n", "", "cannot be known"),
        (HOST + "configopts = os.getenv('A')\n", "'A'", "'B'", "cannot be known"),
        (
            HOST + "configopts = os.getenv('A')\nbuildopts = os.getenv('B')\n",
            ["configopts", "buildopts"],
            ["buildopts", "configopts"],
            "opts`",
        ),
        (
            HOST + "os.putenv('A', '1')\nconfigopts = os.getenv('A')\n",
            ["os.putenv('A', '1')\n", "moduleclass"],
            ["", "os.putenv('A', '1')\nmoduleclass"],
            "cannot be known",
        ),
        ("local_a = 'x'\nconfigopts = HOME + local_a\n", "'x'", "'y'", "cannot be known"),
        ("configopts = 'a'\nif OS_NAME:\n    configopts = 'b'\n", "configopts = 'a'\n", "", "cannot be known"),
        (
            "import random\nlocal_a = [1, 2]\nrandom.shuffle(local_a)\npatches = local_a\n",
            "= local_a",
            "= [1, 2]",
            "cannot be known",
        ),
        (
            "import random\nlocal_a = [1, 2]\npatches = local_a\nrandom.shuffle(local_a)\n",
            "= local_a",
            "= [1, 2]",
            "`patches`",
        ),
        ("f = lambda: local_a\nlocal_a = 'x'\nconfigopts = f()\n", "'x'", "'y'", "cannot be known"),
        ("_all = (local_a + x for x in 'b')\nlocal_a = 'x'\npatches = list(_all)\n", "'x'", "'y'", "cannot be known"),
        ("_d = {}\n_keys = _d.keys()\n_d['a'] = 1\npatches = list(_keys)\n", "list(_keys)", "[]", "cannot be known"),
        ("local_z = '1'\nconfigopts = locals()['local' + '_z']\n", "local_z = '1'\n", "", "locals()"),
        ("exec('version = \"2\"')\nsources = ['a-1.0']\n", "-1.0", "-%(version)s", "locals()"),
        ("from site_values import *\nsources = ['a-1.0']\n", "-1.0", "-%(version)s", "locals()"),
        # Comments
        ("local_a = 1  # keep\n", "local_a = 1  # keep\n", "", "`# keep`"),
        ("local_a = 1  # keep\nlocal_b = 1  # keep\n", "local_b = 1  # keep\n", "", "`# keep`"),
        ("maxparallel = 1  # keep\n", "keep", "", "`# keep`"),
        ("maxparallel = 1\n", "= 1", "= (1", "cannot be evaluated"),
    ],
)
def test_what_changes_a_value_or_might_is_not(doubt, text, old, new, reason):
    assert reason in (doubt(text, old, new) or "proved")


@pytest.mark.parametrize(
    ("name", "text", "old", "layout", "meaning"),
    [
        ("hooks.py", "def parse_hook(ec):\n    ec['a']=1\n", "=1", " = 1", " = 2"),
        ("stack.yml", "easyconfigs:\n  - a.eb\n", "- a.eb", "-   a.eb", "- b.eb"),
    ],
)
def test_other_files_may_change_only_their_layout(doubt, name, text, old, layout, meaning):
    assert (doubt(text, old, layout, name), doubt(text, old, meaning, name)) == (
        None,
        "it changes more than the layout",
    )


def test_a_mode_may_only_narrow(doubt):
    assert [doubt("", [], [], mode=mode) for mode in (0o600, 0o644)] == [None, "it widens the file's permissions"]
