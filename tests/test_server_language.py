"""Completion, hover and go to definition. `‸` is the cursor."""

import pytest
from markdown_it import MarkdownIt

from tests.editor import CURSOR
from tests.git_repository import easyconfig, path_of
from tests.support import RELEASE, completed

BUNDLE = "easyblock = 'PythonBundle'\ndependencies = [('Python', '3.12.3')]\n"


@pytest.fixture
def path(tmp_path):
    """Outside a repository, so the installed release is at hand."""
    return tmp_path / "a folder" / "demo-1.0-GCC-13.3.0.eb"


def offered(editor, path, snippet):
    items = (editor.at("completion", path, completed(snippet)) or {"items": []})["items"]
    return {one["label"]: one for one in sorted(items, key=lambda one: one["sortText"])}


def taken(editor, path, snippet, label):
    item = offered(editor, path, snippet)[label]
    assert (
        item["filterText"].lower().startswith(editor.text_in(path, item["textEdit"]["range"])[:1].strip("'\")").lower())
    )
    return editor.edited(path, [item["textEdit"]])


@pytest.mark.parametrize(
    ("snippet", "label", "result", "absent"),
    [
        ("conf‸\n", "configure_cmd", "\nconfigure_cmd\n", "use_pip"),
        ("easyblock = 'CMakeMake'\nbuild_‸\n", "build_type", "\nbuild_type\n", "use_pip"),
        ("‸\n", "sanity_check_paths", "\nsanity_check_paths\n", "parallel"),
        ("easyblock = 'CMa‸\n", "CMakeMake", "easyblock = 'CMakeMake'\n", "tools"),
        ('easyblock = "C‸onfigureMake"\n', "CMakeMake", 'easyblock = "CMakeMake"\n', "tools"),
        ("easyblock = ‸\n", "CMakeMake", "easyblock = 'CMakeMake'\n", "tools"),
        ("toolchain = {'name': 'fo‸\n", "foss", "{'name': 'foss'\n", "2024a"),
        ("toolchain = {'name': 'foss', 'version': '‸'}\n", "2024a", "'version': '2024a'}\n", "13.3.0"),
        ("toolchainopts = {'pic': True, 'op‸\n", "openmp", "True, 'openmp'\n", "configopts"),
        ("toolchainopts = {'search-path-linker': '‸\n", "flags", ": 'flags'\n", "pic"),
        ("moduleclass = 'b‸\n", "bio", "moduleclass = 'bio'\n", "foss"),
        ("sources = ['🙂-%(ver‸\n", "version_major", "🙂-%(version_major)s\n", "SYSTEM"),
        ("sources = ['%(‸)']\n", "version", "['%(version)s']", "SYSTEM"),
        ("dependencies = [(SciPy-b‸)]\n", "SciPy-bundle", "[('SciPy-bundle')]", "installdir"),
        ("dependencies = [('zlib', 1.3‸)]\n", "1.3.1", "('zlib', '1.3.1')]", "1.2.13"),
        ("components = [('a', '1', {'easyblock': 'CMakeMake', 'sep‸\n", "separate_build_dir", "_build_dir'\n", "bio"),
        ("sources = ['%(na‸me)s.zip']\n", "namelower", "['%(namelower)s.zip']", "SYSTEM"),
        ('usage = """One\nof %(‸\n', "installdir", "of %(installdir)s\n", "SYSTEM"),
        ("sources = [SOURCE_‸\n", "SOURCE_TAR_GZ", "[SOURCE_TAR_GZ\n", "installdir"),
        ("local_tag = 'a'\nsources = [lo‸\n", "local_tag", "[local_tag\n", "installdir"),
        ("dependencies = [\n    ('a', '1'),  # it's (one\n    ('hdf‸\n", "HDF5", "    ('HDF5'\n", "zlib"),
        ("builddependencies = [('CMake', '‸\n", "3.29.3", "('CMake', '3.29.3'\n", "3.26.3"),
        ("dependencies = [('zlib', ‸)]\n", "1.3.1", "('zlib', '1.3.1')]", "1.2.13"),
        ("dependencies = [('CUDA', '‸')]\n", "12.6.0, '', SYSTEM", "('CUDA', '12.6.0', '', SYSTEM)]", "12.6.0"),
        ("dependencies = [('CUDA', '1‸', '', SYSTEM)]\n", "12.6.0", "('CUDA', '12.6.0', '', SYSTEM)]", "1.3.1"),
        ("dependencies = [('zlib', '‸', '', ('GCCcore', '12.3.0'))]\n", "1.2.13", "'1.2.13', '', (", "1.3.1"),
        ("multi_deps = {'Python': ['‸\n", "3.12.3", "['3.12.3'\n", "3.11.3"),
        (
            f"{BUNDLE}exts_list = [\n    ('a', '1', {{\n        'use_‸': 1,\n    }}),\n]\n",
            "use_pip",
            "'use_pip': 1",
            "bio",
        ),
        (f"{BUNDLE}exts_list = [\n    ('a', '1', {{\n        'mod‸\n", "modulename", "'modulename'\n", "bio"),
        ("sources = [\n\nmoduleclass = '‸\n", "bio", "moduleclass = 'bio'\n", "SYSTEM"),
    ],
    ids=lambda value: value if value.isidentifier() else "",
)
def test_what_is_offered_and_what_taking_it_writes(editor, path, snippet, label, result, absent):
    assert result in taken(editor, path, snippet, label)
    assert absent not in offered(editor, path, snippet)


@pytest.mark.parametrize("snippet", ["# conf‸\n", "usage = 'Run conf‸'\n", "moduleclass = 'bio'‸\n"])
def test_nothing_is_offered_in_prose(editor, path, snippet):
    assert not offered(editor, path, snippet)


def test_what_is_typed_below_a_broken_line_counts(editor, path):
    editor.open(path, "name = 'demo'\n")
    typed = (
        "name = 'demo'\nhomepage = 'h\ntoolchain = {'name': 'GCC', 'version': '13.3.0'}\ndependencies = [('zlib', '‸"
    )
    assert [one["label"] for one in editor.at("completion", path, typed)["items"]] == ["1.3.1"]


def test_an_extension_is_offered_what_its_neighbours_have_first(editor, path):
    snippet = BUNDLE + "exts_list = [\n    ('a', '1', {'preinstallopts': ''}),\n    ('b', '1', {'‸'}),\n]\n"
    assert {"preinstallopts", "source_tmpl", "checksums"} <= set(list(offered(editor, path, snippet))[:12])


def test_every_version_resolves_and_the_generations_comes_first(editor, checkout):
    versions = ("1.0", "2.0", "3.0")
    files = {path_of("library", one): easyconfig("library", one) for one in versions}
    files.update({path_of(f"user{one}"): easyconfig(f"user{one}", "1.0", ["('library', '2.0')"]) for one in "ab"})
    files[path_of("library", "4.0").replace("13.3.0", "9.9.9")] = easyconfig("library", "4.0").replace(
        "13.3.0", "9.9.9"
    )
    files[path_of("library", "3.0").replace(".eb", "-mini.eb")] = easyconfig(
        "library", "3.0", (), "versionsuffix = '-mini'"
    )
    checkout.write(files)
    path, snippet = checkout.top / path_of(), "dependencies = [('library', '‸')]\n"
    labels = list(offered(editor, path, snippet))
    assert labels == ["2.0", "3.0", "1.0", "3.0, '-mini'"]
    for label in labels:
        editor.change(path, taken(editor, path, snippet, label))
        assert not {"unresolved-dependency", "syntax-error"}.intersection(editor.rules(path))


def test_a_buffer_that_does_not_parse_is_served_from_its_last_good_model(editor, path):
    good = completed("easyblock = 'CMakeMake'\nlocal_flag = '-DA'\nconfigopts = local_flag\n")
    editor.open(path, good)
    editor.diagnostics(path)
    for count in range(1, 12):  # more than it keeps
        editor.change(path, "sources = " + "(" * count + "\n" + good.replace("'CMakeMake'", "'CMakeMake' +"))
    broken = editor.texts[path]
    assert editor.rules(path) == ["syntax-error"]
    assert "build_type" in {one["label"] for one in editor.at("completion", path, broken + CURSOR)["items"]}
    on_helper = broken.replace("= local_flag", "= local‸_flag")
    hover = editor.at("hover", path, on_helper)
    assert "'-DA'" in hover["contents"]["value"] and editor.text_in(path, hover["range"]) == "local_flag"
    (place,) = editor.at("definition", path, on_helper)
    assert broken[editor.index(broken, place["range"]["start"]) :].startswith("local_flag = '-DA'")
    assert editor.at("hover", path, broken.replace("sources", "sou‸rces")) is None


@pytest.mark.parametrize(
    ("snippet", "marked", "words"),
    [
        ("max‸parallel = 2\n", "maxparallel", ["Max degree of parallelism", "Default: `None`"]),
        ("easyblock = 'CMakeMake'\nbuild_t‸ype = 'Debug'\n", "build_type", ["CMakeMake", "Default: `'Release'`"]),
        (
            f"{BUNDLE}use_pip = False\nexts_list = [('a', '1', {{'use_‸pip': 1}})]\n",
            "'use_pip'",
            ["`False`, from line"],
        ),
        ("toolchainopts = {'p‸ic': True}\n", "'pic'", ["PIC", "Default: `False`"]),
        ("sources = ['🙂%(name)s-%(ver‸sion)s.zip']\n", "%(version)s", ["is `1.0`", "`'🙂demo-1.0.zip'`"]),
        (f"{BUNDLE}exts_list = [('a', '7', {{'source_tmpl': '%(n‸ame)s-%(version)s'}})]\n", "%(name)s", ["`'a-7'`"]),
        (f"{BUNDLE}usage = 'lib/%(pysh‸ortver)s'\n", "%(pyshortver)s", ["is `3.12`", "Python"]),
        ("usage = '%(install‸dir)s/bin'\n", "%(installdir)s", ["no value here before the build", "Installation dir"]),
        ("sources = [SOURCE_T‸AR_GZ]\n", "SOURCE_TAR_GZ", ["`'demo-1.0.tar.gz'`"]),
        ("local_a = 'x'\nusage = 'v‸%s' % local_a + '.'\n", "'v%s' % local_a + '.'", ["`'vx.'`"]),
        ("import os\nlocal_a = os.getenv('A')\nusage = loc‸al_a\n", "local_a", ["only running the file"]),
        ("dependencies = [('zl‸ib', '1.3.1')]\n", "('zlib', '1.3.1')", ["z/zlib/zlib-1.3.1-GCCcore-13.3.0.eb"]),
        ("dependencies = [('zlib', '0‸.1')]\n", "('zlib', '0.1')", ["no easyconfig", "zlib-0.1-GCC-13.3.0.eb"]),
    ],
    ids=lambda value: value if isinstance(value, str) and "\n" not in value else "",
)
def test_hover(editor, path, snippet, marked, words):
    hover = editor.at("hover", path, completed(snippet).replace("\n", "\r\n"))
    assert editor.text_in(path, hover["range"]) == marked
    assert [one for one in words if one not in hover["contents"]["value"]] == []


def test_a_files_text_stays_text_in_a_hover(editor, path):
    snippet = "local_a = '`` ![x](http://example.org/x) <img src=x>\\n# `'\nusage = loc‸al_a\n"
    html = MarkdownIt().render(editor.at("hover", path, completed(snippet))["contents"]["value"])
    assert "<img" not in html and "<h1" not in html and "&lt;img src=x&gt;" in html
    assert editor.at("hover", path, completed("usage = 'pla‸in'\n")) is None


def test_a_sites_own_parameter(editor, checkout, tmp_path):
    code = (
        "from easybuild.framework.easyblock import EasyBlock\nclass Own(EasyBlock):\n    @staticmethod\n"
        "    def extra_options():\n        return {'flavour': ['mild', 'How it tastes', CUSTOM]}\n"
    )
    checkout.write({tmp_path / "site" / "own.py": code})
    path = tmp_path / "site" / "demo.eb"
    assert offered(editor, path, "easyblock = 'Own'\nfla‸\n")["flavour"]["documentation"] == "How it tastes"
    assert "'mild'" in editor.at("hover", path, completed("easyblock = 'Own'\nfla‸vour = 1\n"))["contents"]["value"]


def test_definitions_in_other_files(editor, checkout):
    path, top = checkout.top / path_of(), checkout.top
    patch = path.with_name("demo-1.0 fix.patch")
    checkout.write({patch: "A patch.\n", path_of("library"): easyconfig("library")})
    editor.open(top / path_of("unsaved"), easyconfig("unsaved"))

    def found(file, marked):
        return [one["uri"] for one in editor.at("definition", file, marked) or ()]

    assert found(path, easyconfig(dependencies=["('lib‸rary', '1.0')"])) == [(top / path_of("library")).as_uri()]
    assert found(path, easyconfig(dependencies=["('unsaved', '1‸.0')"])) == [(top / path_of("unsaved")).as_uri()]
    assert found(path, easyconfig(dependencies=["('ab‸sent', '1.0')"])) == []
    assert found(path, easyconfig(extra="patches = [('%(name)s-1.0 f‸ix.patch', 1)]")) == [patch.as_uri()]
    extension = "exts_list = [('a', '1', {'patches': ['de‸mo-1.0 fix.patch']})]"
    assert found(path, easyconfig(extra=extension)) == [patch.as_uri()]
    assert found(path, easyconfig().replace("'GCC'", "'G‸CC'"))[0].endswith("/GCC-13.3.0.eb")
    for entry in (
        "lib‸rary-1.0-GCC-13.3.0.eb",
        "'library-1.0-GCC-1‸3.3.0':\n    options: [",
        "l/library/libr‸ary-1.0-GCC-13.3.0",
    ):
        assert found(top / "stack.yml", f"easyconfigs:\n  - {entry}\n") == [(top / path_of("library")).as_uri()]


def test_a_dependency_of_the_installed_release(editor, path):
    (place,) = editor.at("definition", path, completed("dependencies = [('zl‸ib', '1.3.1')]\n"))
    assert place["uri"] == (RELEASE / "z/zlib/zlib-1.3.1-GCCcore-13.3.0.eb").as_uri()


@pytest.mark.parametrize(
    ("code", "lines"),
    [
        ("local_a = 1\nlocal_a = 2\nlocal_a += 3\nusage = loc‸al_a\nlocal_a = 4\n", [1]),
        ("local_a = 1\nlocal_a = loc‸al_a + 1\n", [0]),
        ("local_a = 'x'\nusage = f'{loc‸al_a}'\n", [0]),
        ("local_a = 1\nif OS_NAME:\n    local_a = 2\nusage = loc‸al_a\n", [0, 2]),
        ("local_v = '1.3.1'\ndependencies = [('zlib', loc‸al_v)]\n", [0]),
        ("local_a = 1\nusage = 'loc‸al_a'\n", []),
    ],
    ids=["last", "itself", "f-string", "branch", "dependency", "text"],
)
def test_the_definition_of_a_helper(editor, path, code, lines):
    places = editor.at("definition", path, code + completed("")) or []
    assert [(one["uri"], one["range"]["start"]["line"]) for one in places] == [(path.as_uri(), one) for one in lines]
