"""What the default profile says of an extension that a dependency or an easyconfig of the generation has too."""

import json
import subprocess

import pytest

from ecreview.api import SYSTEM, Toolchain
from tests.test_dependency_advice import CORE, FOSS, OLD_CORE, Tree
from tests.test_find import extensions, modulename

EASYBLOCKS = {"Python": "PythonPackage", "R": "RPackage", "Perl": "PerlModule"}
RULES = ("duplicate-extension", "extension-with-easyconfig")


@pytest.fixture
def tree(tmp_path, ecreview):
    tree = Tree(tmp_path / "checkout" / "easybuild" / "easyconfigs", ecreview)
    for language in EASYBLOCKS:
        tree.add(language, "1")
    return tree


def add_app(tree, language, item, needs="", name="app", version="1", toolchain=FOSS, code=""):
    return tree.add(name, version, toolchain, needs, code=f"{extensions(EASYBLOCKS[language], item)}\n{code}")


def add_supplier(tree, language, name, version, code=""):
    """A module; or with `bundle`, a bundle of that one package. Returns the line that lists it."""
    if code == "bundle":
        add_app(tree, language, repr((name, version)), name="basics", toolchain=CORE)
        return "('basics', '1')"
    tree.add(name, version, code=code, easyblock=EASYBLOCKS[language])
    return repr((name, version))


def said(tree, *arguments, **options):
    """Not by `--select`, with which a rule of hints runs whole."""
    result = tree.run("check", "--format", "json", *arguments, **options)
    return " ".join(one["message"] for one in json.loads(result.stdout)["findings"] if one["rule"] in RULES)


SAME_PACKAGES = [
    ("Python", "Tidy-Tables", "", "tidy_tables"),
    ("Python", "space.inner", "", "Space_Inner"),
    ("Python", "PyFlame", modulename("'flame'"), "flame"),
    ("Python", "wire-python", modulename("'wire'"), "wire"),
    ("Python", "Soup", extensions("PythonPackage", "('soup4', version)"), "soup4"),
    ("R", "plotty", "", "plotty"),
    ("R", "bolt-R", modulename("'bolt'"), "bolt"),
    ("Perl", "Text-Tidy", "", "Text::Tidy"),
    ("Perl", "TextTidy", modulename("'Text::Tidy'"), "Text::Tidy"),
]
OTHER_PACKAGES = [
    ("Python", "flame", "", "R", "('flame', '1.0')"),
    ("R", "Flame", "", "R", "('flame', '1.0')"),
    ("Python", "PyFlame", "", "Python", "('flame', '1.0')"),
    ("Python", "flame", "", "Python", "('flame-plugin', '1.0', {'modulename': 'flame'})"),
    ("Python", "fire-kit", modulename("'flame'"), "Python", "('flame', '0.0')"),
    (
        "Python",
        "PyFlame",
        extensions("PythonPackage", "('pyflame', '2.0', {'modulename': 'flame'})"),
        "Python",
        "('flame', '1.0')",
    ),
]


@pytest.mark.parametrize(("language", "software", "code", "name"), SAME_PACKAGES)
def test_a_module_under_any_of_its_names(tree, language, software, code, name):
    line = add_supplier(tree, language, software, "2.0", code)
    assert "hides the newer 2.0" in said(tree, add_app(tree, language, repr((name, "1.0")), line))
    assert "already comes with" in said(tree, add_app(tree, language, repr((name, "2.0")), line))
    assert f"Add `{line}` to `dependencies`" in said(tree, add_app(tree, language, repr((name, "2.0"))))


@pytest.mark.parametrize(("language", "software", "code", "own_language", "item"), OTHER_PACKAGES)
def test_namesakes_are_other_packages(tree, language, software, code, own_language, item):
    line = add_supplier(tree, language, software, "2.0", code)
    assert [said(tree, add_app(tree, own_language, item, needs)) for needs in (line, "")] == ["", ""]


@pytest.mark.parametrize(
    ("language", "older", "newer"),
    [
        ("Python", "1.9", "1.10"),
        ("Python", "2.0rc1", "2.0"),
        ("Python", "2.0", "2.0.post1"),
        ("R", "1.6.4", "1.6-5"),
        ("Perl", "0.10", "0.9"),
        ("Perl", "1.302190", "1.31"),
        ("Perl", "v1.9.0", "v1.10.0"),
    ],
)
def test_versions_are_ordered_as_the_language_does(tree, language, older, newer):
    for own, other in ((older, newer), (newer, older)):
        line = add_supplier(tree, language, "thing", other, "bundle")
        assert bool(said(tree, add_app(tree, language, repr(("thing", own)), line))) == (own == older)


def test_the_supplier_may_be_loaded_by_a_dependency_or_the_toolchain(tree):
    line = add_supplier(tree, "Python", "thing", "2.0", "bundle")
    tree.add("middle", "1", CORE, line)
    assert "basics-1" in said(tree, add_app(tree, "Python", "('thing', '1.0')", "('middle', '1')"))
    tree.add("gompi", "2026.1", SYSTEM, "('GCC', '15.2.0'), ('basics', '1', '', ('GCCcore', '15.2.0'))")
    assert "basics-1" in said(tree, add_app(tree, "Python", "('thing', '1.0')", toolchain=Toolchain("gompi", "2026.1")))


def test_a_package_that_only_the_build_has_is_needed_at_run_time(tree):
    line = add_supplier(tree, "Python", "thing", "2.0")
    path = add_app(tree, "Python", "('thing', '2.0')", code=f"builddependencies = [{line}]")
    assert f"Move `{line}` to `dependencies`" in said(tree, path)


@pytest.mark.parametrize(("host", "is_told"), [("cpan.metacpan.org", True), ("example.org", False)])
def test_the_address_of_a_registry_is_no_fork(tree, host, is_told):
    add_supplier(tree, "Perl", "Text-Tidy", "2.0")
    path = add_app(tree, "Perl", f"('Text::Tidy', '1.0', {{'source_urls': ['https://{host}/id/A']}})")
    assert bool(said(tree, path)) == is_told


@pytest.mark.parametrize(
    ("name", "toolchain", "is_told"), [("app", CORE, False), ("app", OLD_CORE, True), ("app-bundle", OLD_CORE, False)]
)
def test_a_precedent_counts_if_it_had_the_choice(tree, name, toolchain, is_told):
    add_supplier(tree, "Python", "thing", "2.0")
    path = add_app(tree, "Python", "('thing', '2.0')", name=name)
    assert said(tree, path)
    add_app(tree, "Python", "('thing', '2.0')", name=name, version="0.9", toolchain=toolchain)
    assert bool(said(tree, path)) == is_told


def test_an_easyconfig_that_brings_another_variant_is_not_proposed(tree):
    tree.add("engine", "1")
    tree.add("engine", "1", suffix="-fast")
    tree.add("thing", "2.0", CORE, "('engine', '1')", easyblock="PythonPackage")
    assert said(tree, add_app(tree, "Python", "('thing', '2.0')", "('engine', '1')"))
    assert not said(tree, add_app(tree, "Python", "('thing', '2.0')", "('engine', '1', '-fast')"))


def test_a_review_mentions_the_extension_that_a_change_adds(tree):
    for name in ("old", "added"):
        add_supplier(tree, "Python", name, "2.0")
    add_app(tree, "Python", "('old', '2.0')", name="app-bundle")
    for words in ("init -q", "add .", "-c user.name=A -c user.email=a@example.org commit -qm Start"):
        subprocess.run(["git", *words.split()], cwd=tree.root, check=True)
    add_app(tree, "Python", "('old', '2.0'), ('added', '1.0')", name="app-bundle")
    messages = said(tree, "--base", "HEAD", cwd=tree.root)
    assert "`added` has an easyconfig" in messages
    assert "`old`" not in messages
