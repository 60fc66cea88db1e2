"""A site's easyblock classes, read into the form in which EasyBuild's own are known. Nothing is imported."""

from __future__ import annotations

import ast
import json
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from ecreview.evaluation.extra_options import Options, declared_options
from ecreview.knowledge.class_reading import read_class
from ecreview.knowledge.conduct import STARTS, ClassCode, Start
from ecreview.knowledge.encoding import encode
from ecreview.knowledge.facts import UNKNOWN_DEFAULT, Knowledge
from ecreview.knowledge.method_reading import read_methods
from ecreview.syntax.flow import bound_name
from ecreview.syntax.parsing import ParsedFile


class Definition(NamedTuple):
    file: ParsedFile
    node: ast.ClassDef
    constants: Mapping[str, object]


class _Declared(NamedTuple):
    ancestors: Sequence[str]
    options: Options


_FRAMEWORK_CLASSES = {
    "EasyBlock": _Declared(["EasyBlock"], {}),
    "ExtensionEasyBlock": _Declared(["ExtensionEasyBlock", "EasyBlock", "Extension"], {"options": {}}),
}


class SiteEasyblocks:
    """Which of several classes of one name a build uses cannot be told, so that name has the options of them all."""

    def __init__(self, definitions: Mapping[str, Sequence[Definition]], installed: Knowledge) -> None:
        self._definitions = definitions
        self._installed = installed
        self._declared: dict[str, _Declared | None] = {}

    def declaration(self, name: str) -> str:
        """Empty if a base or the name of a parameter cannot be told: the class exists, and nothing is known of it."""
        declared = self._find(name)
        return json.dumps(encode({**declared._asdict(), "mandatory_options": []})) if declared else ""

    def code(self, name: str) -> list[ClassCode]:
        """Of several classes of one name, nothing counts as always assigned."""
        found = [read_class(node, file.tree, file.source.text, names) for file, node, names in self._definitions[name]]
        if len(found) == 1 and name not in self._installed.easyblock_names:
            return found
        return [one._replace(starts=dict.fromkeys(STARTS, Start({}, False, {}))) for one in found]

    def methods(self, name: str) -> str:
        """Empty if there are several classes of this name: which of them runs cannot be told."""
        (file, node, constants), *others = self._definitions[name]
        if others or name in self._installed.easyblock_names:
            return ""
        return json.dumps(read_methods(node, file.tree, constants))

    def help_texts(self, name: str) -> Iterator[tuple[str, str]]:
        """Those that are written out, as in `'option': [default, "help", CUSTOM]`."""
        for node in (node for one in self._definitions[name] for node in ast.walk(one.node)):
            for key, value in zip(node.keys, node.values) if isinstance(node, ast.Dict) else ():
                texts = [getattr(one, "value", None) for one in (key, *getattr(value, "elts", ())[1:2])]
                if len(texts) == 2 and all(isinstance(text, str) for text in texts):
                    yield f"{name} {texts[0]}", " ".join(str(texts[1]).split())

    def _find(self, name: str) -> _Declared | None:
        if name not in self._declared:
            # A class that derives from the installed one of the same name meets this.
            known = self._installed.easyblock(name)
            self._declared[name] = _Declared(known.ancestors, known.options) if known else _FRAMEWORK_CLASSES.get(name)
            if name in self._definitions:
                self._declared[name] = self._merge(name, [*map(self._read, self._definitions[name])])
        return self._declared[name]

    def _merge(self, name: str, own: Sequence[_Declared | None]) -> _Declared | None:
        if None in own:
            return None
        versions = [one for one in (*own, self._declared[name]) if one]
        options: dict[str, object] = {}
        for option, default in (item for one in versions for item in one.options.items()):
            options[option] = default if options.get(option, default) == default else UNKNOWN_DEFAULT
        return _Declared(_in_order([one.ancestors for one in versions], name), options)

    def _read(self, definition: Definition) -> _Declared | None:
        file, node, _ = definition
        aliases = {
            alias.asname: alias.name
            for statement in file.tree.body
            if isinstance(statement, ast.ImportFrom)
            for alias in statement.names
        }
        names = [getattr(base, "id", None) or getattr(base, "attr", "") for base in node.bases]
        found = [self._find(aliases.get(name, name)) for name in names if name != "object"]
        bases = [base for base in found if base]
        if not bases or None in found:
            return None

        def options_of(name: str) -> Options | None:
            declared = bases[0] if name == "super" else self._find(aliases.get(name, name))
            return declared.options if declared else None

        methods = [one for one in node.body if isinstance(one, ast.FunctionDef) and one.name == "extra_options"]
        bindings = [one for statement in node.body for one in ast.walk(statement) if bound_name(one) == "extra_options"]
        decorators = {getattr(one, "id", "") for method in methods for one in method.decorator_list}
        if decorators - {"classmethod", "staticmethod"} or node.decorator_list or node.keywords or bindings != methods:
            return None
        # Without a method of its own it has that of its first base that has one.
        inherited = next((base.options for base in bases if base.options), {})
        options = declared_options(file, methods[-1], self._installed, options_of) if methods else inherited
        return None if options is None else _Declared(_in_order([one.ancestors for one in bases], node.name), options)


def _in_order(lines: Sequence[Sequence[str]], name: str) -> list[str]:
    """As Python resolves methods: a class that several bases share comes after them all."""
    ancestors = [ancestor for line in lines for ancestor in line if ancestor != name]
    return [name, *reversed(dict.fromkeys(reversed(ancestors)))]
