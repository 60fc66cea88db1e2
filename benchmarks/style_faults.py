"""Layout faults to plant in an easyconfig. Some are near misses, which `eb --check-style` lets pass."""

from __future__ import annotations

import ast
import random
import re
import warnings

_WORDS = " and then some more words" * 6
_URL = "https://example.org/" + "long/" * 24
_ITEM = r"(?m)^(?= +['\"({])"

# For each kind: where it can go, and what the match may become.
FAULTS: dict[str, tuple[str, list[str]]] = {
    "trailing blank": (r"(?<=[^\n\\])\n", [" \n", "   \n", "\t\n"]),
    "blank in an empty line": (r"\n\n", ["\n \n", "\n    \n", "\n\t\n"]),
    "empty lines": (r"\n\n", ["\n\n\n", "\n\n\n\n"]),
    "empty lines at the start": (r"\A", ["\n", "\n\n\n"]),
    "end of the file": (r"\n\Z", ["", "\n\n", "\n\n\n", "\n  ", "\n# the end"]),
    "assignment": (r" (\+?=) ", [r"\1", r" \1", r"\1 ", r"  \1 ", r" \1  ", r"\t\1 ", r" \1\t"]),
    "comma": (r", (?=['\"A-Z])", [",", " , ", ",  ", ",\t"]),
    "colon": (r"': ", ["':", "' : ", "':   "]),
    "space after a bracket": (r"([(\[{])(?=['\"])", [r"\1 "]),
    "space before a bracket": (r"(?<=['\",])([)\]}])", [r" \1"]),
    "space before a call": (r"(?<=[a-z])([(\[])(?=['\d:])", [r" \1"]),
    "operator": (r" ([%+]) ", [r"\1", r" \1", r"\1 ", r"  \1 "]),
    "keyword": (r" (for|in|if|else) ", [r"  \1 ", r" \1  ", r"\t\1 "]),
    "semicolon": (r"(?m)^((?:version|moduleclass) = '.*')$", [r"\1;", r"\1; local_one = 1"]),
    "item further in": (_ITEM, [" ", "  ", "    "]),
    "item further out": (r"(?m)^ {2}(?= +\S)", ["", " "]),
    "item at the margin": (r"(?m)^ +(?=['\"({])", [""]),
    "tab": (r"(?m)^    ", ["\t", "  \t", "\t "]),
    "closing bracket": (r"(?m)^( *[)\]}])", [r" \1", r"    \1"]),
    "first item pulled up": (r"([\[{])\n +", [r"\1"]),
    "closing bracket pulled up": (r",\n *([\]}])", [r"\1", r",\1", r", \1"]),
    "break after a comma": (r", (?=['\"])", [",\n", ",\n    ", ",\n     ", ",\n        ", ",\n" + " " * 14]),
    "break after a bracket": (r"([(\[{])(?=['\"])", [r"\1\n", r"\1\n  ", r"\1\n    ", r"\1\n        "]),
    "break after a key": (r"': ", ["':\n    ", "':\n        ", "':\n            "]),
    "backslash": (r"(?<=[,=]) (?=['\"])", [" \\\\\n    ", " \\\\\n  ", " \\\\\n"]),
    "two lines joined": (r",\n +(?=['\"({])", [", "]),
    "list on one line": (r"(?m)^\w+ = [\[{]\n(?: [^#\n]*,\n)+[\]}]", []),
    "inline comment": (r"(?m)(?<=[,\]}'])$", [" # why", "# why", "  #why", "  ## why", "  #  why", "  #", "  #: why"]),
    "block comment": (r"(?m)^(?=\w+ = )", ["#why\n", "## why\n", "####\n", "  # why\n", "    # why\n", "#!why\n"]),
    "comment in a list": (_ITEM, ["# why\n", "  # why\n", "    #why\n", "        # why\n"]),
    "long comment": (r"(?m)^(?=\w+ = )", [f"#{_WORDS}\n", f"# {_URL}\n", f"# see {_URL}\n", "#" * 125 + "\n"]),
    "long inline comment": (r"(?m)(?<=[,\]}'])$", [f"  #{_WORDS[:100]}", f"  #{_WORDS}", f"  # {_URL}"]),
    "long description": (r'(?m)^(description = """.*\w)', [rf"\1{_WORDS}", rf"\1\n{_URL}\n"]),
    "long option": (r"(?m)(opts'?:? \+?=? ?['\"])(?!['\"])", [r"\1" + "--with-feature=yes " * 7]),
    "long list": (r"('(?:files|dirs)': \[)", [r"\1" + "'share/folder', " * 8]),
    "noqa": (r"(?m)(?<=[,\]}'\"])$", ["  # noqa", " # NOQA ", f"  # noqa: E501{_WORDS}", "  # nopep8"]),
    "bad escape": (r"(?m)^(homepage = ['\"]|description = \"\"\")", [r"\1\\d", r"\1\\\\d"]),
    "block": (
        r"(?m)^(?=moduleclass)",
        [
            "if ARCH == 'x86_64':\n  local_a = 1\n",
            "if ARCH == 'x86_64':\n        local_a = [\n            1,\n        ]\n",
            "if ARCH == 'x86_64':\n\tlocal_a = 1\n",
            "if ARCH == 'x86_64': local_a = 1\n",
            "if (ARCH == 'x86_64' or\n    ARCH == 'aarch64'):\n    local_a = 1\n",
            "if ARCH == None:\n    local_a = 1\n\n\n    local_b = 2\n",
            "if not ARCH in ['x86_64']:\n# why\n    local_a = 1\n",
            "for local_a in(1, 2):\n    local_b = dict(a = local_a*2)\n",
            "def local_f(x):\n    return x\n",
            "local_f = lambda x: x\n",
        ],
    ),
}


def _is_sound(text: str, before: ast.Module) -> bool:
    """Whether eb can still load it."""
    if re.search(r"(?m)^(?:easyblock|name)\b.*[\\;]", text):  # it reads these two with a regular expression
        return False
    try:
        after = _parsed(text)
    except SyntaxError:
        return False
    return _strings(before) <= _strings(after)


def _parsed(text: str) -> ast.Module:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        return ast.parse(text)


def _strings(tree: ast.Module) -> set[str]:
    """Those of one word. Prose and commands may change."""
    texts = (node.value for node in ast.walk(tree) if isinstance(node, ast.Constant) and isinstance(node.value, str))
    return {text for text in texts if " " not in text and "://" not in text}


def planted(text: str, chance: random.Random, most: int = 6) -> tuple[str, list[str]]:
    """The text with up to `most` faults, and their kinds."""
    tree = _parsed(text)
    kinds = []
    for kind in chance.sample(sorted(FAULTS), chance.randint(1, most)):
        pattern, replacements = FAULTS[kind]
        places = list(re.finditer(pattern, text))
        if not places:
            continue
        place = chance.choice(places)
        if replacements:
            replacement = place.expand(chance.choice(replacements))
        else:
            replacement = re.sub(r"(?<=[\[{])\n +|,\n(?=[\]}])", "", place.group()).replace(",\n    ", ", ")
        faulty = text[: place.start()] + replacement + text[place.end() :]
        if _is_sound(faulty, tree):
            text = faulty
            kinds.append(kind)
    return text, kinds
