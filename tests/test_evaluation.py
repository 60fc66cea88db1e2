"""The static evaluator, against Python itself and against EasyBuild's parser."""

import platform
import random
import warnings

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.parser import compare
from ecreview.evaluation.value import UNKNOWN
from ecreview.model.easyconfig.sections import Easyconfig
from ecreview.syntax.parsing import ParsedFile
from ecreview.syntax.source import SourceFile
from tests.support import released_easyconfigs


@pytest.fixture(scope="module")
def load(knowledge):
    return lambda text, arch="x86_64": Easyconfig(ParsedFile(SourceFile("demo.eb", text.encode())), knowledge, arch)


def values(easyconfig):
    return {name: value.plain for name, value in easyconfig.variables.items()}


def run_in_python(program):
    names = {}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        exec(program, names)
    del names["__builtins__"]
    return names


def expression(kind, depth):
    """Code for an expression that is mostly of this kind: a string, an integer, a list or a dict."""
    leaves = {
        "s": st.text("ab.-% é", max_size=5).map(repr) | st.just("local_s"),
        "i": st.integers(-2, 4).map(lambda number: f"({number})"),
        "l": st.sampled_from(["[]", "['a', 'b']", "local_l", "local_m"]),
        "d": st.sampled_from(["{}", "{'a': 'x'}", "local_d"]),
    }
    if depth == 0:
        return leaves[kind]
    return leaves[kind] | one_of_the_forms(FORMS[kind], depth - 1)


def one_of_the_forms(forms, depth):
    """`$s` in a form stands for a string expression, and so on."""

    def filled(form):
        start, *rest = form.split("$")
        holes = st.tuples(*(expression(part[0], depth) for part in rest))
        return holes.map(lambda codes: start + "".join(code + part[1:] for code, part in zip(codes, rest)))

    return st.sampled_from(forms).flatmap(filled)


FORMS = {
    "s": [
        *("($s + $s)", "($s % $s)", "('%s-%d%%' % ($s, $i))", "('%(a)s' % $d)", "($s * $i)", "$s[$i:$i]", "$s[$i]"),
        *("$s.join($l)", "$s.replace($s, $s)", "$s.upper()", "$s.strip($s)", "'{}/{a:>3}'.format($s, a=$i)", "$l[$i]"),
        *("f'{local_s!r:>6}{len(local_l)}'", "$d.get($s, $s)", "$d[$s]", "str($l)", "($s if $s in $l else $s)"),
        *("($s or $s)", "($l and $s)", "$s.partition('.')[$i]", "$s.zfill($i)", "max($l)"),
    ],
    "i": ["len($l)", "($i + $i)", "($i * $i)", "($i // $i)", "int($s)", "$l.count($s)", "($i < $i <= $i)", "(not $s)"],
    "l": [
        *("[$s, $s]", "($l + $l)", "$s.split('.')", "[x + $s for x in $l]", "[x for x in $l if x != $s]", "$l[::$i]"),
        *("sorted($l, reverse=True)", "list($d)", "[*$l, $s]", "[a + b for a, b in zip($l, $l)]", "list($d.values())"),
        *("[str(n) + x for n, x in enumerate($l, $i)]", "[str(n) for n in range($i)]", "list(reversed($l))"),
    ],
    "d": ["{$s: $s, $s: $s}", "{x: $s for x in $l}", "{**$d, $s: $s}", "dict($d, a=$s)", "dict($d.items())"],
}
STATEMENTS = [
    *("local_s = $s", "local_s += $s", "local_l = $l", "local_l += $l", "local_m = local_l", "local_d = $d"),
    *("local_l.append($s)", "local_m.extend($l)", "local_l.insert($i, $s)", "local_l.remove($s)", "local_l.sort()"),
    *("local_s = local_l.pop()", "local_d[$s] = $s", "local_d.update($d)", "del local_l[$i]", "local_l[$i:] = $l"),
    *("local_s = local_d.setdefault($s, $s)", "local_a, *local_m = $l", "local_a, local_s = $s, $s"),
    "if $s < $s:\n    local_s = $s\nelse:\n    local_l = $l",
    "for local_x in list($l):\n    if local_x == $s:\n        break\n    local_s += local_x\nelse:\n    local_a = $i",
]
PROGRAMS = st.lists(one_of_the_forms(STATEMENTS, 2), min_size=1, max_size=4)


@settings(max_examples=600)
@given(PROGRAMS)
def test_agrees_with_python(load, statements):
    program = "\n".join(["local_s = '1.2'", "local_l = ['a']", "local_m = []", "local_d = {'a': 'b'}", *statements])
    easyconfig = load(program)
    try:
        expected = run_in_python(program)
    except Exception:
        assert easyconfig.problems
    else:
        assert not easyconfig.problems
        assert values(easyconfig) == expected


@pytest.mark.skipif(platform.machine() != "x86_64", reason="EasyBuild's parser takes ARCH from the host")
def test_agrees_with_easybuild_on_a_sample_of_the_release():
    differing, on_host = compare(random.Random(1).sample(released_easyconfigs(), 400))
    assert not differing
    assert len(on_host) < 5


@pytest.mark.parametrize(
    "program",
    [
        "import os\nx = os.getenv('A') + 'b'",
        "x = [HOME][0]",
        "x = 'a'\nif OS_NAME == 'rhel':\n    x = 'b'",
        "x = ['a']\ny = x\nif OS_NAME:\n    y.append('b')",
        "x = ['a']\nif OS_NAME:\n    x += ['b']",
        "x = {}\nfor y in open('f'):\n    x[y] = 1",
        "x = 'a'\nfor y in 'bc':\n    if OS_NAME:\n        break\n    x += y",
        "x = 1\ny = 0\nfor z in OS_NAME:\n    if y:\n        x = 2\n    y = 1",
        "try:\n    x = 1\nexcept Exception:\n    x = 2",
        "with open('f') as y:\n    x = y.read()",
        "x = []\ndef f():\n    x.append(1)\nf()",
        "x = 1\ndef f():\n    global x\n    x = 2\nf()",
        "x = '{0.__class__}'.format(1)",
        "x = ''.__class__.__mro__",
        "x = eval('1')",
        "x = (lambda: 1)()",
    ],
)
def test_what_needs_running_is_unknown(load, program):
    easyconfig = load(program)
    assert values(easyconfig)["x"] is UNKNOWN
    assert not easyconfig.problems


def test_nothing_is_executed(load, tmp_path):
    marker = tmp_path / "marker"
    load(f"x = {str(marker)!r}\nopen(x, 'w')\n__import__('os').mkdir(x)\nexec('open(x, chr(119))')")
    assert not marker.exists()


def test_branches_on_the_architecture(load):
    program = "if ARCH == 'aarch64':\n    x = 'arm'\nelse:\n    x = 'other'"
    assert values(load(program)) == {"x": "other"}
    assert [values(variant) for variant in load(program)._variants()] == [{"x": "arm"}]


def test_values_keep_their_origin_through_helpers_and_concatenation(load):
    easyconfig = load("local_a = 'é --one'\nconfigopts = local_a + ' --two'\nconfigopts += f' --three={version}'")
    value, source = easyconfig.get("configopts"), easyconfig.source
    assert [piece.origin.code for piece in value.pieces()] == ["'é --one'", "' --two'", "f' --three={version}'"]
    assert [source.position(value.locate(flag).start) for flag in ("--one", "--three")] == [(1, 14), (3, 18)]


def test_typed_views(load):
    easyconfig = load(
        """
name = 'Demo'
version = '1.2.3'
version_suffix = '-Python-%(py_short_ver)s'
toolchain = ('foss', '2024a')
deps = [
    ('Python', '3.12.3'),
    ('Java', {'arch=x86_64': '21', 'arch=*': False}, '', True),
    {'name': 'zlib', 'version': '1.3.1', 'toolchain': {'name': 'GCC', 'version': '13.3.0'}},
    ('cray-mpich/8', EXTERNAL_MODULE),
]
sources = [SOURCELOWER_TAR_GZ, {'filename': 'data-%(version_major)s.zip', 'source_urls': [GITHUB_SOURCE]}]
patches = [('a.patch', 1), {'name': 'b.patch', 'alt_location': 'Other'}]
checksums = ['s1', {'data-1.zip': ('s2', 's3')}, ('sha256', 'p1')]
exts_default_options = {'source_tmpl': '%(name)s_%(version)s.tgz'}
exts_list = ['bare', ('one', '0.1'), (name, version, {'nosource': True, 'easyblock': 'PythonPackage'})]
"""
    )
    assert easyconfig.file_name == "Demo-1.2.3-foss-2024a-Python-3.12.eb"
    assert [(str(one.requirement), str(one.toolchain)) for one in easyconfig.all_dependencies] == [
        ("Python 3.12.3", "None"),
        ("Java 21", "SYSTEM"),
        ("zlib 1.3.1", "GCC/13.3.0"),
        ("None", "None"),
    ]
    assert "Java" not in [one.name for one in easyconfig._variants()[0].all_dependencies]
    files = [*easyconfig.sources, *easyconfig.patches]
    assert [one.filename for one in files] == ["demo-1.2.3.tar.gz", "data-1.zip", "a.patch", "b.patch"]
    assert [[digest.text for digest in one.checksum.digests] for one in files[:3]] == [["s1"], ["s2", "s3"], ["p1"]]
    assert easyconfig.sources[1].urls == ["https://github.com/demo/Demo/archive"]
    assert [[source.filename for source in one.sources] for one in easyconfig.extensions] == [[], ["one_0.1.tgz"], []]
    assert easyconfig.extensions[2].easyblock.is_a("ExtensionEasyBlock")


@pytest.mark.parametrize(
    "text", ["%(name)s", "%%(name)s", "%%%(name)s", "100% %(name_lower)s%", "%%s %(name)", "%(name)d"]
)
def test_templates_are_filled_as_easybuild_fills_them(load, text):
    from easybuild.framework.easyconfig.easyconfig import resolve_template

    assert load("name = 'Demo'").fill(text) == resolve_template(text, {"name": "Demo", "namelower": "demo"})
