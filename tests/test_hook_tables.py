"""Tables and strings of hook files, against the installed release's names. `# !` marks a line with a finding."""

import json
import subprocess
import textwrap

import pytest

from tests.support import ECREVIEW

CONFIGURE = "def pre_configure_hook(self, *args, **kwargs):\n"
DISPATCH = f"{CONFIGURE}    if self.name in HOOKS:\n        HOOKS[self.name](self)\n"
UPDATE = f"{CONFIGURE}    if self.name in OPTS:\n        self.cfg.update('configopts', OPTS[self.name])\n"


def parse(body):
    return "def parse_hook(ec, *args, **kwargs):\n" + textwrap.indent(body, "    ") + "\n"


KEYS = [
    DISPATCH + "HOOKS = {'Gromacs': f}  # ! `GROMACS`",
    DISPATCH + "HOOKS = {'gsl': f}  # ! `GSL`",
    DISPATCH + "HOOKS = {'scikit_learn': f}  # ! `scikit-learn`",
    DISPATCH + "HOOKS = {'Quantum Espresso': f}  # ! `QuantumESPRESSO`",
    DISPATCH + "HOOKS = {'Open-MPI': f}  # ! `OpenMPI`",
    DISPATCH + "HOOKS = {'GSL ': f}  # ! stray blank",
    DISPATCH + "HOOKS = {' OurCode': f}  # ! stray blank",
    DISPATCH + "HOOKS = {'GSL-2.8': f}  # ! `GSL` alone",
    DISPATCH + "HOOKS = {'GSL/2.8-GCC-14.3.0': f}  # ! `GSL` alone",
    DISPATCH + "HOOKS = {'LAMMPS-29Aug2024': f}  # ! `LAMMPS` alone",
    DISPATCH + "HOOKS = {'GROMCAS': f}  # ! `GROMACS`",
    DISPATCH + "HOOKS = {'HFD5': f}  # ! `HDF5`",
    DISPATCH + "HOOKS = {'LAMPS': f}  # ! `LAMMPS`",
    DISPATCH + "HOOKS = {'OpenBLASS': f}  # ! `OpenBLAS`",
    DISPATCH + "HOOKS = {'TensorFlw': f}  # ! `TensorFlow`",
    DISPATCH + "HOOKS = {'GSL' 'XZ': f}  # ! No comma",
    DISPATCH + "HOOKS = {'GSL, XZ': f}  # ! one name",
    DISPATCH + "HOOKS = {'Py*': f}  # ! pattern",
    DISPATCH + "HOOKS = {('GSL', 'XZ'): f}  # ! name alone",
    DISPATCH + "HOOKS = dict(GSL=f, Gromacs=g)  # ! `GROMACS`",
    DISPATCH + "HOOKS = dict([('Gromacs', g)])  # ! `GROMACS`",
    DISPATCH + "HOOKS = dict.fromkeys(['GSL', 'Gromacs'], f)  # ! `GROMACS`",
    DISPATCH + "HOOKS = {name: f for name in ('GSL', 'Gromacs')}  # ! `GROMACS`",
    DISPATCH + "HOOKS = {}\nHOOKS['Gromacs'] = f  # ! `GROMACS`",
    DISPATCH + "HOOKS = {}\nHOOKS.update({'Gromacs': f})  # ! `GROMACS`",
    DISPATCH + "HOOKS = {}\nfor one in ['GSL', 'Gromacs']:  # ! `GROMACS`\n    HOOKS[one] = f",
    DISPATCH + "NAME = 'Gromacs'  # ! `GROMACS`\nHOOKS = {NAME: f}",
    DISPATCH + "HOOKS = {'GROMACS': f, 'Gromacs': g}  # ! Merge it",
    DISPATCH + "HOOKS = {'GROMACS': f, 'Gromacs': f}",
    DISPATCH + "HOOKS = {'OurCode': f, 'site-tools': f, 'numpy': f, 'GSL-tools': f, 'MATLAB': f, 'Qt7': f, '': f}",
    DISPATCH + "HOOKS = {\n'GSL': f,\n'GSL': g,  # ! line 5\n}",
    DISPATCH + "HOOKS = {'GSL': f}\nHOOKS['GSL'] = g  # ! line 4",
    DISPATCH + "HOOKS = {'GSL': f}\nHOOKS.update(GSL=g)  # ! line 4",
    DISPATCH + "HOOKS = {'GSL': f}\nHOOKS |= {'GSL': g}  # ! line 4",
    DISPATCH + "A = {'GSL': f}\nHOOKS = {**A, 'GSL': g}  # ! line 4",
    DISPATCH + "A = {'GSL': f}\nB = {'GSL': g}  # ! line 4\nHOOKS = A | B",
    DISPATCH + "A = {'GSL': f}\nB = {'GSL': g}  # ! line 4\nHOOKS = {**A, **B}",
    DISPATCH + "A = {'GSL': f}\nHOOKS = {**A, 'GSL': g} if X else A",
    DISPATCH + "A = {'GSL': f}\nHOOKS = {**A, **({'GSL': g} if X else {})}",
    DISPATCH + "HOOKS = {'GSL': f}\nif X:\n    HOOKS['GSL'] = g",
    DISPATCH + "HOOKS = {}\nif X:\n    HOOKS['GSL'] = f\nelse:\n    HOOKS['GSL'] = g",
    DISPATCH + "HOOKS = {'GSL': f}\nHOOKS['GSL'] = logged(HOOKS['GSL'])",
    DISPATCH + "HOOKS = {'GSL': f}\ndel HOOKS['GSL']\nHOOKS['GSL'] = g",
    DISPATCH + "HOOKS = {}\nHOOKS.setdefault('GSL', []).append(f)\nHOOKS.setdefault('GSL', []).append(g)",
    DISPATCH + "HOOKS = {}\ndef on(name):\n    def add(f):\n        HOOKS[name] = f\n    return add\n"
    "@on('Gromacs')  # ! `GROMACS`\ndef f(s): pass\n@on('GSL')\ndef g(s): pass\n"
    "@on('GSL')  # ! line 11\ndef h(s): pass",
    DISPATCH + "HOOKS = {name.upper(): f for name in ('gromacs', 'gsl')}",
    parse("T.get(ec.name.lower(), f)(ec)") + "T = {'gromacs': f, 'ours': f,\n'GSL': f}  # ! `gsl`",
    parse("name = ec['name']\nname = name.lower()\nT[name](ec)") + "T = {'OurCode': f}  # ! `ourcode`",
    parse("T[ec.name.upper()](ec)") + "T = {'GSL': f,\n'libpng': f}  # ! `LIBPNG`",
    parse("T.get(ec.name) or T.get(ec.name.lower())") + "T = {'GSL': f, 'gromacs': f}",
    parse("T.get(ec.name, T['DEFAULT'])\nT.get('python')") + "T = {'DEFAULT': f, 'python': f}",
    parse("T.get((ec.name, ec.version))") + "T = {('GSL', '2.8'): f,\n('Gromacs', '2025.2'): f}  # ! `GROMACS`",
    parse("key = ec.name, ec.version\nT.get(key)") + "T = {'GSL': f}  # ! (name, version)",
    parse("T[ec.name, ec.version]") + "T = {('GSL', 2.8): f}  # ! '2.8'",
    parse("T[ec.name, ec.version]") + "T = {('2.8', 'GSL'): f}  # ! other way round",
    parse("T.get((ec.name, ec.version)) or T.get(ec.name)") + "T = {('GSL', '2.8'): f, 'XZ': f}",
    parse("T.get(f'{ec.name}-{ec.version}') or T.get(ec.name)") + "T = {'GSL-2.8': f, 'XZ': f}",
    parse("if ec.name in HIDDEN: pass") + "HIDDEN = [\n'GSL'  # ! No comma\n'XZ',\n]",
    parse("if ec.name not in A + B: return") + "A = ['GSL']\nB = ['Cmake']  # ! `CMake`",
    parse("if ec.name in T[HOST]: pass") + "T = {'Python': ['GSL'], 'julia': ['Cmake']}  # ! `CMake`",
    parse("if ec.name == 'Gromacs':  # ! `GROMACS`\n    pass"),
    parse("if ec.name.lower() == 'GROMACS':  # ! `gromacs`\n    pass"),
    parse("if ec.name in ('GSL', 'Openmpi'):  # ! `OpenMPI`\n    pass"),
    parse("if ec.name == 'Gromacs' or ec.name == 'GROMACS':\n    pass"),
    parse("if ec.name in ('Gromacs', 'GROMACS'):\n    pass"),
    parse("for name, hook in T.items():\n    if name == ec.name:\n        hook(ec)")
    + "T = {'Gromacs': f}  # ! GROMACS",
    parse("for name in T:\n    if re.match(name, ec.name) or ec.name in T: pass") + "T = {'Py.*': f}",
    parse("run(T, ec)") + "def run(table, one):\n    table.get(one.name)\nT = {'Gromacs': f}  # ! `GROMACS`",
    parse("look(ec.name)") + "def look(name):\n    return {'Gromacs': f}.get(name)  # ! `GROMACS`",
    parse("look(ec.toolchain)") + "def look(one):\n    return one.name == 'gcc'",
    parse("for dep in ec['dependencies']:\n    T.get(dep[0].lower())\nT.get(ec.name)") + "T = {'python': f}",
    parse("for name, hook in T:\n    if ec.name == name: hook(ec)") + "T = [('Gromacs', f)]  # ! `GROMACS`",
    parse("T['parse'].get(ec.name)") + "T = {'parse': {'Gromacs': f},  # ! `GROMACS`\n'other': {'Cmake': f}}",
    parse("T.get(ec['moduleclass'])") + "T = {'Gromacs': f}",
    "def pre_single_extension_hook(ext):\n    T.get(ext.name)  # EasyBuild\nT = {'gsl': f, 'curl': f, 'ourpkg': f,\n"
    "'Testthat': f}  # ! `testthat`",
]

OPTIONS = [
    UPDATE + "OPTS = {'GSL': '--with-a'  # ! Add a space\n'--with-b'}",
    UPDATE + "OPTS = {'GSL': ('-DA=ON'  # ! Add a space\n'-DB=ON')}",
    UPDATE + "OPTS = {'GSL': ['--with-a'  # ! Add the comma\n'--with-b']}",
    UPDATE + "OPTS = {'GSL': ['--with-a '\n'--with-b'], 'XZ': '--with-' 'c'}",
    UPDATE + "OPTS = {'GSL': '--prefix=/a/long/'\n'path --b', 'XZ': 'CFLAGS='\n'-O2'}",
    UPDATE + "OPTS = {'GSL': 'CFLAGS=\"-O2'  # ! Add a space\n'-g\"'}",
    UPDATE + "A = '--with-a'\nOPTS = {'GSL': A + '--with-b'}  # ! Add a space",
    parse("ec['configopts'] += OPTS[ec.name]") + "OPTS = {'GSL': ' --a',\n'XZ': '--with-b'}  # ! easyconfig's",
    parse("ec['configopts'] += OPTS.get(ec.name, '')") + "OPTS = {'XZ': '--with-b'}  # ! easyconfig's",
    parse("ec['configopts'] += ' ' + OPTS[ec.name]") + "OPTS = {'GSL': '--a', 'XZ': '--with-b'}",
    parse("ec['configopts'] += ' '.join(OPTS[ec.name])") + "OPTS = {'XZ': ['--a', '--b']}  # ! easyconfig's",
    parse("for one in OPTS:\n    ec['configopts'] += one") + "OPTS = [' --a',\n'--b']  # ! easyconfig's",
    parse("for one in OPTS:\n    ec['configopts'] += ' %s' % one") + "OPTS = ['--a', '--b']",
    parse("for key, text in T[ec.name].items():\n    ec[key] += text") + "T = {'XZ': {'configopts': '--a'}}  # ! value",
    parse("ec.update('configopts', ''.join(['--a', '--b']))  # ! Add a space"),
    parse("ec.update('configopts', ''.join(['--a ', '--b=', path, ' --c']))"),
    parse("o = []\no.append('--a')\no.append('--b')  # ! Add a space\nec.update('configopts', ''.join(o))"),
    parse("o = '--a'\no += '--b'  # ! Add a space\nec.update('configopts', o)"),
    parse("o = 'CC=gcc'\nif X:\n    o += 'CXX=g++'  # ! Add a space\nec.update('buildopts', o)"),
    parse("o = '--a=%s' % root\no += '--b'  # ! Add a space\nec.update('configopts', o)"),
    parse("o = f'--a={root}'\no += f'--b={root}'  # ! Add a space\nec.update('configopts', o)"),
    parse("o = '--a'\nif X:\n    o += ' --b '\nelse:\n    o += ' --c '\no += '--d'\nec.update('configopts', o)"),
    parse("o = ''\nif X:\n    o += '--b'\nelse:\n    o += '--c'\nec.update('configopts', o)"),
    parse("o = ''\nif ec.name == 'A':\n    o += '--b'\nif ec.name == 'B':\n    o += '--c'\nec.update('configopts', o)"),
    parse("o = ''\nfor one in ['--a']:\n    if o:\n        o += ' '\n    o += one\nec.update('configopts', o)"),
    parse("o = ''\nfor one in X:\n    o += '--with-%s' % one  # ! Add a space\nec.update('configopts', o)"),
    parse("o = ec['configopts']\no += '--b'  # ! easyconfig's\nec['configopts'] = o"),
    parse("o = ec['configopts']\nec['configopts'] = o + (' ' if o else '') + '--b'"),
    parse("if not ec['configopts']:\n    ec['configopts'] += '--b'"),
    parse("if '--b' not in ec['configopts']:\n    ec['configopts'] += '--b'  # ! easyconfig's"),
    parse("ec['configopts'] = (ec['configopts'] or '') + '--b'  # ! easyconfig's"),
    parse("ec['configopts'] = '%s%s' % (ec['configopts'], '--b')  # ! easyconfig's"),
    parse("ec['configopts'] = '{}--b'.format(ec.get('configopts', ''))  # ! easyconfig's"),
    parse("ec['configopts'] = '{old}--b'.format(old=ec['configopts'])  # ! easyconfig's"),
    parse("ec['configopts'] = ' '.join([ec['configopts'], '--b'])"),
    parse("if X:\n    ec['configopts'] += ' --a '\nelse:\n    ec['configopts'] += '--b'  # ! easyconfig's"),
    parse("ec['configopts'] += ' --a'\nec['configopts'] += '--b'  # ! Add a space"),
    parse("ec['buildopts'] += ' V=1'\nec['buildopts'] += 'all'  # ! Add a space"),
    parse("ec['configopts'] += ' --prefix='\nec['configopts'] += '/opt'"),
    parse("add(ec, '--b')  # ! easyconfig's") + "def add(ec, text):\n    ec['configopts'] += text",
    parse("ec['configopts'] += extra()") + "def extra():\n    return '--b'  # ! easyconfig's",
    parse("ec['configopts'] = [one + '--b' for one in ec['configopts']]  # ! easyconfig's"),
    parse("o = 'export A=1'\no += 'cd src && '  # ! &&\nec.update('prebuildopts', o)"),
    parse("ec.update('prebuildopts', T[ec.name])") + "T = {'XZ': 'cd src && ',\n'GSL': 'cd src'}  # ! &&",
    parse("ec.update('postinstallcmds', ['chmod a+x a'  # ! comma\n'rm b'])"),
    parse("ec.update('patches', T[ec.name])") + "T = {'XZ': ['a.patch'  # ! comma\n'b.patch']}",
    parse("ec.update('configopts', '--%s-mpi' % ('enable' if X else 'disable'))"),
    parse("ec.update('configopts', '--with' + '-mpi')"),
    parse("ec.update('configopts', \"-DFLAGS='%s'\" % FLAGS)") + "FLAGS = '-O2'",
    parse("for key, text in T.items():\n    ec.update(key, text)")
    + "T = {'buildopts': 'CC=gcc'  # ! Add a space\n'CXX=g++'}",
    parse("ec.update('configopts', ' '.join(T[ec.name]))") + "T = {'XZ': ('-DA=1',\n'-DB=1'  # ! comma\n'-DC=1')}",
    parse("ec.update('configopts', ' '.join(T[ec.name]))") + "T = {'XZ': ['-DA=%s'  # ! space\n'-DC=%s' % (a, c)]}",
    parse("if ec.name in T:\n    ec['configopts'] = ec['configopts'] + T[ec.name]") + "T = {'XZ': '-DA=1'}  # ! space",
    parse("key, text = T[ec.name]\nec[key] += text") + "T = {'XZ': ('configopts', '--with-a')}  # ! value",
    parse("ec['configopts'] += T[ec.name]['configure']") + "T = {'XZ': {'configure': ' --a', 'build': 'V=1'}}",
    parse("suffix = '-mt'\nsuffix += '-x64'\nec['sanity_check_paths'] = {'files': ['lib/a' + suffix]}"),
    parse("print_msg('Do not use'\n'--force')\nurl = 'https://a.org/b'\nurl += '-c.tar'"),
]


@pytest.fixture(scope="module")
def findings(tmp_path_factory, knowledge):
    folder, found = tmp_path_factory.mktemp("hooks"), {}
    for number, text in enumerate([*KEYS, *OPTIONS]):
        (folder / f"{number}.py").write_text(f"{text}\n")
        found[text] = []
    command = [ECREVIEW, "check", "--select", "dead-dispatch-key,glued-options,missing-comma", "--format", "json"]
    result = subprocess.run([*command, "--jobs", "1"], cwd=folder, capture_output=True, text=True)
    assert result.returncode == 1, result.stderr
    for finding in json.loads(result.stdout)["findings"]:
        found[(folder / finding["path"]).read_text()[:-1]].append(finding)
    return found


@pytest.mark.parametrize("text", [*KEYS, *OPTIONS], ids=lambda text: text[-60:])
def test_marked_lines(text, findings):
    marks = {at: line.partition("# ! ")[2] for at, line in enumerate(text.split("\n"), 1) if "# ! " in line}
    found = {one["line"]: one["message"] for one in findings[text]}
    assert [one["line"] for one in findings[text]] == list(marks), found
    assert all(marks[line] in found[line] for line in marks), found


HUGE = {
    "doubling tables": DISPATCH
    + "T0 = {'GSL': f}\n"
    + "".join(f"T{n + 1} = {{**T{n}, **T{n}}}\n" for n in range(300))
    + "HOOKS = T300",
    "doubling strings": parse("o = '--a '\n" + "o = o + o\n" * 2000 + "ec.update('configopts', o)"),
    "branches": parse("o = ''\n" + "if X:\n    o += '--a '\n" * 2000 + "ec.update('configopts', o)"),
    "loops": parse("o = ''\n" + "".join(f"{' ' * n}for x in X:\n" for n in range(18)) + " " * 18 + "o += '--a '"),
    "elif": parse("if X: pass\n" + "elif ec.name == 'GSL': ec['configopts'] += ' --a'\n" * 200),
    "look-ups": parse("T[ec.name]\n" * 2000) + "T = {" + "".join(f"'own{n}': f, " for n in range(2000)) + "}",
    "cycles": DISPATCH + "HOOKS = A\nA = {**HOOKS}\nB = B[B]\ndef f(x): return f(x) + 'configopts'\nf(f(B))",
}


@pytest.mark.parametrize("name", HUGE)
def test_the_work_is_bounded(name, ecreview, tmp_path):
    (tmp_path / "hooks.py").write_text(HUGE[name])
    result = ecreview("check", "--select", "dead-dispatch-key,glued-options,missing-comma", timeout=30)
    assert result.returncode in (0, 1), result.stderr
