"""The parameters that an easyblock class declares, by static evaluation of its `extra_options`."""

from __future__ import annotations

import ast
from collections.abc import Callable, Mapping

from ecreview.evaluation.budget import LimitExceeded, NotKnown
from ecreview.evaluation.statements import Evaluation
from ecreview.evaluation.value import UNKNOWN, Derived, Value
from ecreview.knowledge.facts import UNKNOWN_DEFAULT, Knowledge
from ecreview.syntax.parsing import BrokenFile, ParsedFile

Options = Mapping[str, object]


def declared_options(
    file: ParsedFile, method: ast.FunctionDef, knowledge: Knowledge, options_of: Callable[[str], Options | None]
) -> Options | None:
    """With their defaults. `options_of` gives those of another class, or of `super`. None if a name cannot be told."""
    try:
        result = _Method(file, knowledge, options_of).call(method)
    except (BrokenFile, LimitExceeded, NotKnown, RecursionError):
        return None
    if result.type is not dict:
        return None
    return {key.text: _default(specification) for key, specification in result.entries if key.text}


def _default(specification: Value) -> object:
    return specification.items[0].plain if specification.items and specification.items[0].is_known else UNKNOWN_DEFAULT


class _Returned(Exception):
    def __init__(self, value: Value) -> None:
        self.value = value


class _Method(Evaluation):
    """The module's own statements come first, for its constants."""

    def __init__(self, file: ParsedFile, knowledge: Knowledge, options_of: Callable[[str], Options | None]) -> None:
        self._options_of = options_of
        super().__init__(file, knowledge, "x86_64")

    def call(self, method: ast.FunctionDef) -> Value:
        """As EasyBuild does: with no arguments."""
        for argument, default in zip(reversed(method.args.args), reversed(method.args.defaults)):
            self.variables[argument.arg] = self.evaluate(default)
        try:
            self._run_body(method.body)
        except _Returned as returned:
            self.budget.plain(returned.value, may_be_unknown=True)  # which bounds its size
            return returned.value
        raise NotKnown

    def _run(self, statement: ast.stmt) -> None:
        if not isinstance(statement, ast.Return):
            super()._run(statement)
        elif self.doubt or statement.value is None:
            raise NotKnown
        else:
            raise _Returned(self.evaluate(statement.value))

    def evaluate(self, node: ast.expr) -> Value:
        if not isinstance(node, ast.Call):
            return super().evaluate(node)
        if isinstance(node.func, ast.Attribute) and node.func.attr == "extra_options":
            return self._inherited(node, node.func.value)
        result = super().evaluate(node)
        # A function that cannot be followed may change what it is given.
        if result.type is None and result.parts and result.parts[0].type is None:
            named = (self.variables.get(getattr(one.value, "id", "")) for one in node.keywords)
            for argument in (*result.parts[1:], *filter(None, named)):
                self.forget(argument)
        return result

    def _inherited(self, call: ast.Call, owner: ast.expr) -> Value:
        owner = owner.func if isinstance(owner, ast.Call) else owner
        options = self._options_of(getattr(owner, "id", None) or getattr(owner, "attr", ""))
        given = [self.evaluate(one) for one in (*call.args, *(keyword.value for keyword in call.keywords))]
        if options is None or any(one.type not in (dict, type(None)) for one in given):
            return Value(UNKNOWN, call, self.file)
        # Easyblocks add to the dict that they are given. Some let it win where both have a name, and some do not.
        entries = given[0]._data if given and given[0].type is dict else {}
        for name, default in options.items():
            is_clash = name in entries and _default(entries[name][1]) != default
            specification = self.budget.derive([UNKNOWN_DEFAULT if is_clash else default, "", None], call)
            entries[name] = (Derived(name, call, self.file), specification)
        return Value(entries, call, self.file, given)
