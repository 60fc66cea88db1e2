"""Random easyconfigs that share lists, have side effects and ask the host, and random changes to them."""

import ast
import re

from tests.support import completed

PARAMETERS = ("configopts", "buildopts", "preinstallopts", "postinstallcmds", "modextravars", "skipsteps")
_STRINGS = ("configopts", "buildopts", "preinstallopts", "local_s", "local_t", "text", "local_unused")
_LISTS = ("postinstallcmds", "skipsteps", "local_a", "local_b", "items")
_DICTS = ("modextravars", "local_d")
_START = "import os\nlocal_s = 's'\nlocal_t = 'demo-1.0'\ntext = 't'\nlocal_a = ['a', 'b']\nlocal_b = local_a\n"
_START += "items = ['c']\nlocal_d = {'K': 'v'}\n"

# S, L and D stand for an expression; s, l and d for a name; C for a condition and X for a statement.
_GRAMMAR = {
    "S": [
        *["'x'", "'1.0'", "'demo-1.0'", "'lib/a.so'", "''", "<s>", "<s>", "version", "name"] * 2,
        *("<S> + <S>", "'%s-%s' % (<S>, <S>)", "f'{<s>}/x'", "'{}'.format(<S>)", "' '.join(<L>)", "<s>.upper()"),
        *("<l>.pop()", "<l>[0]", "<d>.get('K', <S>)", "<d>.setdefault('N', <S>)", "<d>.pop('K', 'gone')", "ARCH"),
        *("(<S> if <C> else <S>)", "os.getenv('ECREVIEW_FUZZ', <S>)", "(<S> or <S>)", "(local_t := <S>)"),
        *("'%(local_s)s' % locals()", "(lambda: <s>)()", "'-'.join(x + <s> for x in <L>)", "str(len(<L>))"),
    ],
    "L": [
        *["['x', 'y']", "[<S>]", "[<S>, <S>]", "<l>", "<l>", "[]"] * 2,
        *("<L> + <L>", "[x + <S> for x in <L>]", "list(<L>)", "<l>[:]", "sorted(<L>)", "list(reversed(<l>))"),
        *("(<L> if <C> else <L>)", "[*<L>, <S>]", "list(<d>.values())", "<s>.split('-')", "[<l>, <l>][0]"),
    ],
    "D": ["{'K': <S>}", "{'K': <S>, 'M': <S>, 'K': <S>}", "{'K': 'v', 'M': 'w', 'K': 'v'}", "<d>", "dict(<D>, Z=<S>)"],
    "C": ["ARCH == 'aarch64'", "os.getenv('ECREVIEW_FUZZ')", "<S> == 'x'", "<l>", "False", "'a' in <L>"],
    "X": [
        *["<s> = <S>", "<l> = <L>", "<d> = <D>"] * 4,
        *("<s> += <S>", "<l> += <L>", "<l>.append(<S>)", "<l>.extend(<L>)", "<l>.reverse()", "<l>[0] = <S>"),
        *("<d>['K'] = <S>", "<d>.update(<D>)", "<s> = <s> = <S>", "<s>, <s> = <S>, <S>", "<l> *= 2", "del <l>[:1]"),
        *("os.environ['ECREVIEW_FUZZ'] = <S>", "__import__('heapq').heappush(<l>, <S>)", "keepsymlinks = True"),
        *("dependencies = [('zlib', '1.3.1'), ('zlib', '1.3.1')]", "maxparallel = None", "homepage = 'https://a.org'"),
    ],
    "B": [
        *["<X>"] * 14,
        *(
            "<X>  # note",
            "# about it\n<X>",
            "\n<X>\n",
            "<X>; <X>",
            "if <C>:\n    <X>",
            "if <C>:\n    <X>\nelse:\n    <X>",
        ),
        *("for x in list(<L>):\n    <X>", "try:\n    <X>\nexcept Exception:\n    <X>"),
        *("def _f():\n    <l>.append(<s>)\n    return <s>\n<X>\n<s> = _f()",),
    ],
    "s": _STRINGS,
    "l": _LISTS,
    "d": _DICTS,
}


def _expanded(symbol, chance, depth=0):
    choices = _GRAMMAR[symbol]
    if depth > 3:
        choices = [one for one in choices if not re.search("<[A-Z]>", one)] or choices
    return re.sub(r"<(\w)>", lambda match: _expanded(match[1], chance, depth + 1), chance.choice(choices))


def program(chance, runs):
    """Each statement is kept only if `runs` still takes the text."""
    text = _START
    for _ in range(chance.randrange(3, 12)):
        longer = f"{text}{_expanded('B', chance)}\n"
        text = longer if runs(completed(longer)) else text
    return completed(text)


def changed(text, chance):
    """As a careless rule might: a statement goes or moves, or an expression takes the place of another."""
    body = [ast.get_source_segment(text, one) for one in ast.parse(text).body]
    index, kind = chance.randrange(len(body)), chance.randrange(4)
    if kind == 0:
        del body[index]
    elif kind == 1:
        body.insert(chance.randrange(len(body)), body.pop(index))
    elif kind == 2:
        name = chance.choice([*_STRINGS, *_LISTS, *_DICTS])
        return re.sub(rf"\b{name}\b", chance.choice([f"_{name}", "local_a", "local_s"]), text)
    else:
        swaps = [("local_s", "'s'"), ("local_b", "['a', 'b']"), ("local_b", "local_a"), ("1.0", "%(version)s")]
        old, new = chance.choice([*swaps, ("ARCH", "'x86_64'"), ("local_t", "'demo-1.0'"), ("items", "['c']")])
        places = [match.start() for match in re.finditer(re.escape(old), text)]
        start = chance.choice(places[1:] or [0])
        return text[:start] + text[start:].replace(old, new, 1)
    return "\n".join(body) + "\n"


def damaged(text, chance):
    """A real file after a few slips of the hand."""
    pieces = re.findall(r"\w+|\s+|.", text)
    for _ in range(chance.randrange(1, 4)):
        index, other = chance.randrange(len(pieces)), chance.choice(pieces)
        pieces[index] = chance.choice(["", other, pieces[index] * 2, *"\n ,%'#é\t\\", "None", "[]", "{}", "%(x)s", "1"])
    lines = "".join(pieces).splitlines(keepends=True)
    if chance.random() < 0.5:
        lines.insert(chance.randrange(len(lines)), chance.choice(lines))
    return "".join(lines)
