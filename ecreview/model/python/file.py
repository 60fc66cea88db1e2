"""A hook file or an easyblock, and what it does with easyconfig parameters. It is parsed, never imported."""

from __future__ import annotations

import ast
import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Literal, NamedTuple

from ecreview.knowledge.facts import Knowledge
from ecreview.model.python.flow import PARSE_HOOK, Flow
from ecreview.model.python.guards import VersionGuards
from ecreview.model.python.items import Items
from ecreview.model.python.reads import Reads
from ecreview.model.python.scopes import Function, Scopes, module_level
from ecreview.model.python.selection import Selection, texts_in
from ecreview.model.python.strings import Strings
from ecreview.storage.memory import Memory
from ecreview.syntax.lazy import lazy
from ecreview.syntax.parsing import ParsedFile
from ecreview.syntax.placement import PlacedText
from ecreview.syntax.span import Span

if TYPE_CHECKING:
    from ecreview.model.python.dispatch import Dispatch, NameKey
    from ecreview.model.python.origins import Origins
    from ecreview.model.python.repeats import RepeatedKey
    from ecreview.model.python.seams import Seam

Kind = Literal["read", "assign", "add", "update"]

_METHODS: dict[str, Kind] = {"get": "read", "get_ref": "read", "update": "update"}
_STEPS_OF_A_BUILD = ("extract", "patch", "prepare", "configure", "build", "test", "install", "extensions")
_PER_BUILD = frozenset(
    [f"{when}_{step}_hook" for when in ("pre", "post") for step in (*_STEPS_OF_A_BUILD, "single_extension")]
    + [f"{step}_step" for step in _STEPS_OF_A_BUILD]
    + ["post_ready_hook", "install_extension", "pre_install_extension", "post_install_extension"]
)


class Access(NamedTuple):
    """One use of a parameter in Python code."""

    kind: Kind
    """`read` is `cfg[key]`, `get` or `get_ref`; `assign` is `=`; `add` is `+=`; `update` is the method."""
    name: str | None
    """With an alias resolved. None if the key is computed."""
    span: Span
    """Where `node` is written."""
    node: ast.Subscript | ast.Call
    """The look-up or the call, without what is assigned to it."""
    config: ast.expr
    """Such as `ec` or `self.cfg`."""
    key: ast.expr
    """The expression that names the parameter."""
    value: ast.expr | None
    """What is assigned or added, if the code shows it."""
    reached_from: frozenset[str]
    """The hooks and easyblock methods that lead here, such as `parse_hook` or `build_step`.

    `easyblock` stands for any method that is not a step. Empty if the file does not show who calls the function.
    """
    is_templated: bool
    """Templating is on for at least one of them, so a read gives a copy."""

    @property
    def is_while_parsing(self) -> bool:
        """Whether only `parse_hook` leads here, where dependencies are still as the easyconfig writes them."""
        return self.reached_from == {PARSE_HOOK}

    @property
    def is_per_build(self) -> bool:
        """Whether it surely runs within one build, where `configopts` and its kin are strings and never lists."""
        return bool(self.reached_from) and self.reached_from <= _PER_BUILD

    @property
    def may_repeat(self) -> bool:
        """Whether it may run again for each build of an easyconfig that has several."""
        return not self.reached_from or bool(self.reached_from & {*_PER_BUILD, "pre_ready_hook"})


class PythonFile:
    """A hook file or an easyblock."""

    def __init__(self, parsed: ParsedFile, knowledge: Knowledge, *, is_hook_file: bool) -> None:
        self.source = parsed.source
        """Its text and positions."""
        self.tree = parsed.tree
        """The whole file, as `ast` parses it."""
        self.knowledge = knowledge
        """What the installed EasyBuild knows."""
        self.is_hook_file = is_hook_file
        """Whether it defines a hook, or a function that is nearly named like one. If not, it is an easyblock."""
        self._scopes = Scopes(parsed.tree)
        self._memory = Memory()

    @property
    def nodes(self) -> list[ast.AST]:
        """Every node of the tree, each before its children."""
        return self._scopes.nodes

    @property
    def module_level(self) -> list[ast.stmt]:
        """The statements outside functions and classes, in order, also those in an `if` or a `try`."""
        return list(module_level(self.tree))

    def parent(self, node: ast.AST) -> ast.AST | None:
        """The node directly around this one. None for the tree itself."""
        return self._scopes.parents.get(node)

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        """The nodes around this one, innermost first."""
        return self._scopes.ancestors(node)

    def statement_of(self, node: ast.expr) -> ast.stmt:
        """The innermost statement around an expression."""
        return next(parent for parent in self.ancestors(node) if isinstance(parent, ast.stmt))

    def function_of(self, node: ast.AST) -> Function | None:
        """The innermost function around the node."""
        return self._scopes.function_of(node)

    def resolve(self, node: ast.expr) -> ast.expr:
        """For a name that is assigned exactly once, the expression that it stands for; otherwise the node itself."""
        return self._scopes.resolve(node)

    def uses(self, function: Function | None, name: str) -> Sequence[ast.Name]:
        """Where a function, with those nested in it, reads or binds a name. None stands for the module's own code."""
        return self._names.get((function, name), ())

    @lazy
    def _names(self) -> dict[tuple[Function | None, str], list[ast.Name]]:
        found: dict[tuple[Function | None, str], list[ast.Name]] = {}
        for node in (node for node in self.nodes if isinstance(node, ast.Name)):
            function = self.function_of(node)
            found.setdefault((function, node.id), []).append(node)
            while function and (function := self.function_of(function)):
                found.setdefault((function, node.id), []).append(node)
        return found

    def has_read_before(self, write: Access) -> bool:
        """Whether the function has looked at the parameter by the time that it writes it.

        A read in the new value counts, and so does any use of an attribute in which some method has saved the
        parameter. A read in another branch of the same `if` does not.
        """
        return self._reads.precede(write.name, write.node, write.value or write.node)

    @lazy
    def _reads(self) -> Reads:
        reads = [(access.node, access.name) for access in self.accesses if access.kind == "read"]
        return Reads(self.source, self._scopes, self.knowledge.parameter_aliases, reads)

    def code(self, node: ast.expr | ast.stmt) -> str:
        """The node as it is written."""
        return self.source[self.source.span_of(node)]

    def name_span(self, definition: Function | ast.ClassDef) -> Span:
        """The name after `def` or `class`."""
        start = self.source.span_of(definition).start
        match = re.compile(r"(?:async[\s\\]+)?(?:def|class)[\s\\]+(\w+)").match(self.source.text, start)
        return Span(*match.span(1)) if match else Span(start, start)

    def is_version_guarded(self, node: ast.expr | ast.stmt) -> bool:
        """Whether it runs only under some versions of EasyBuild or Python.

        That is under a test of the version or a `hasattr`, after a `return` under such a test, or in a `try` that
        catches an `ImportError` or an `AttributeError`.
        """
        return self._guards.cover(node)

    @lazy
    def _guards(self) -> VersionGuards:
        return VersionGuards(self.source, self.tree, self._scopes)

    @staticmethod
    def literal_text(node: ast.AST | None) -> str | None:
        """What a plain string literal holds. None for any other node."""
        return node.value if isinstance(node, ast.Constant) and isinstance(node.value, str) else None

    def placed_text(self, node: ast.expr) -> PlacedText | None:
        """An expression's string, with `UNKNOWN_TEXT` for each computed part. None if it may be no string."""
        return Strings(self.source, self._scopes).place(node)

    def strings_in(self, node: ast.expr) -> list[PlacedText]:
        """The strings that go into a value, also through variables, lists and branches, but not through calls."""
        return list(Strings(self.source, self._scopes).all_in(node))

    def possible_texts(self, node: ast.expr) -> frozenset[str]:
        """What a string may be: a literal, or each of those that its loop goes over. Empty if that is not shown."""
        if (text := self.literal_text(self.resolve(node))) is not None:
            return frozenset([text])
        for loop in self.ancestors(node) if isinstance(node, ast.Name) else ():
            for one in getattr(loop, "generators", [loop]):
                if isinstance(one, (ast.For, ast.comprehension)) and self.code(one.target) == self.code(node):
                    return texts_in(self._scopes, one.iter) or frozenset()
        return frozenset()

    def items_of(self, node: ast.expr) -> list[ast.expr]:
        """The expressions that hold an item of this list, and the targets that unpack one.

        It follows loops, variables, copies, and calls of the file's own functions.
        """
        return Items(self._scopes, self.uses).of(node)

    def software_at(self, node: ast.expr) -> list[str]:
        """The names of the software for which this code runs. Empty if the file shows no such limit.

        It follows tests, early returns, calls and dispatch tables. An easyblock such as `EB_zlib` is for `zlib`.
        """
        classes = (one.name for one in self.ancestors(node) if isinstance(one, ast.ClassDef))
        own = [name[3:].replace("_minus_", "-") for name in classes if name.startswith("EB_")]
        return sorted(self._by_name.at(node) or own)

    def may_run_for(self, node: ast.expr, version: str) -> bool:
        """False if this code runs only for other versions of the software, which it spells out."""
        versions = self._by_version.at(node)
        return versions is None or version in versions

    @lazy
    def _by_name(self) -> Selection:
        return Selection(self._scopes, "name", self.is_easyconfig)

    @lazy
    def _by_version(self) -> Selection:
        return Selection(self._scopes, "version", self.is_easyconfig)

    @lazy
    def name_keys(self) -> list[NameKey]:
        """What a hook file compares the software's name with: keys of dispatch tables, items of lists, plain strings.

        A key that something else is compared with too, such as a toolchain's name or a pattern, is left out.
        """
        return self._dispatch.keys

    @lazy
    def repeated_keys(self) -> list[RepeatedKey]:
        """The keys that hide an earlier one: within any dict, and in a dispatch table that is made of several parts."""
        from ecreview.model.python.repeats import repeated_keys

        return repeated_keys(self.source, self._scopes, self._origins, self._dispatch.tables)

    @lazy
    def seams(self) -> list[Seam]:
        """Where two pieces of text may come to stand side by side, in any string that the file builds.

        It follows `+`, `+=`, adjacent literals, formats and `join`, through branches, loops, tables and calls.
        """
        from ecreview.model.python.seams import Seams

        parameters: dict[ast.AST, str] = {one.node: one.name or "" for one in self.accesses}
        return Seams(self.source, self._scopes, self._origins, parameters).found

    def values_of(self, node: ast.expr) -> list[ast.expr]:
        """What it may stand for, behind variables, loops, tables and the file's own functions. At worst, itself.

        A variable that `+=` adds to is not followed.
        """
        return [one for one in self._origins.values(node) if one in self._scopes.parents] or [node]

    @lazy
    def _origins(self) -> Origins:
        from ecreview.model.python.origins import Origins

        return Origins(self._scopes)

    @lazy
    def _dispatch(self) -> Dispatch:
        from ecreview.model.python.dispatch import Dispatch

        return Dispatch(self.source, self._scopes, self._origins, self._flow, self.knowledge.hooks)

    def is_easyconfig(self, node: ast.expr) -> bool:
        """Whether it is any `.cfg` or the argument of `parse_hook`, also where a function has been given that."""
        return self._flow.is_easyconfig(node)

    def reached_from(self, node: ast.AST) -> frozenset[str]:
        """The hooks and easyblock methods that lead to this code, as `Access.reached_from` has them."""
        return frozenset(route.entry for route in self._flow.routes.get(self.function_of(node), ()))

    @lazy
    def _flow(self) -> Flow:
        return Flow(self._scopes, self.knowledge.hooks if self.is_hook_file else ())

    @lazy
    def accesses(self) -> list[Access]:
        """Every use of an easyconfig's parameter, in the order of the file."""
        found = (self._access(node) for node in self.nodes if isinstance(node, (ast.Subscript, ast.Call)))
        return sorted(filter(None, found), key=lambda access: access.span)

    def _access(self, node: ast.Subscript | ast.Call) -> Access | None:
        kind: Kind = "read"
        value = None
        if isinstance(node, ast.Subscript):
            config, key, parent = node.value, node.slice, self.parent(node)
            if isinstance(node.ctx, ast.Store):
                kind = "add" if isinstance(parent, ast.AugAssign) else "assign"
                value = parent.value if isinstance(parent, (ast.Assign, ast.AnnAssign, ast.AugAssign)) else None
        elif isinstance(node.func, ast.Attribute) and node.func.attr in _METHODS and node.args:
            config, key, kind = node.func.value, node.args[0], _METHODS[node.func.attr]
            value = node.args[1] if kind == "update" and len(node.args) > 1 else None
        else:
            return None
        if not self.is_easyconfig(config):
            return None
        name = self.literal_text(self.resolve(key))
        routes = self._flow.routes.get(self.function_of(node), set())
        return Access(
            kind,
            name and self.knowledge.parameter_aliases.get(name, name),
            self.source.span_of(node),
            node,
            config,
            key,
            value,
            self.reached_from(node),
            any(route.is_templated for route in routes) and not self._scopes.disables_templating(node),
        )
