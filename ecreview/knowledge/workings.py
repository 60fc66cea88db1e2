"""What easyblocks and toolchains read, accept and insist on, as far as their code shows it."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from ecreview.knowledge.conduct import ANY
from ecreview.syntax.lazy import lazy

Use = Literal["pasted", "tested", "typed", "set", "other"]
MODULE_LEVEL = "<module>"
"""Stands for the functions beside a class, which may be handed the easyblock."""


class ToolchainWorkings(NamedTuple):
    """What the code of a toolchain does, in all its versions."""

    variables: Sequence[str]
    """The environment variables that it may set for a build, such as `CFLAGS`."""
    idle_options: Mapping[str, str]
    """The options that it accepts and never reads, each with the flags that it was meant to give, if any."""
    exclusive_options: Sequence[Sequence[str]]
    """Groups of options in which only the first that is switched on counts."""


class Method(NamedTuple):
    """Of one method alone."""

    uses: Mapping[str, Sequence[Use]]
    compared: Mapping[str, Sequence[str]]
    """The strings that each parameter is compared with. `ANY` among them stands for what cannot be told."""
    refusing: Sequence[str]
    """The parameters for which it raises an error if no comparison holds."""
    needs: Sequence[Sequence[str]]
    variables: Sequence[str]
    """The environment variables that it may set for the build."""
    exports: Sequence[str]
    """Those that it may set in the module."""
    toolchain_options: Sequence[str]
    calls: Sequence[str]
    """The methods that it always calls. One with a dot in front is a parent's."""
    inherits: Sequence[str]
    """The methods of its parents that it may call."""


class Workings:
    """What the code of an easyblock does with an easyconfig. Methods that it overrides and never calls do not count."""

    def __init__(self, classes: Sequence[Mapping[str, Method]]) -> None:
        self._classes = classes
        self._methods = list(_live_methods(classes))
        self._needed: dict[bool, Sequence[Sequence[str]]] = {}

    def uses(self, parameter: str) -> Collection[Use]:
        """What it does with a parameter. Empty if its code never names it.

        `pasted`: into a string or a command. `tested`: for truth. `typed`: it tells `True` or a type from other
        values. `set`: it assigns to it. `other`: anything else.
        """
        return self._uses.get(parameter, frozenset())

    @lazy
    def _uses(self) -> Mapping[str, frozenset[Use]]:
        found: dict[str, frozenset[Use]] = {}
        for parameter, uses in (pair for method in self._methods for pair in method.uses.items()):
            found[parameter] = found.get(parameter, frozenset()).union(uses)
        return found

    @lazy
    def _refusing(self) -> Collection[str]:
        return {parameter for method in self._methods for parameter in method.refusing}

    def choices(self, parameter: str) -> Sequence[str]:
        """The only strings that it accepts for a parameter. Empty if it takes any, or if that cannot be told."""
        if parameter not in self._refusing:
            return ()
        found = {text for method in self._methods for text in method.compared.get(parameter, ())}
        return () if ANY in found else sorted(found)

    def sets(self, variable: str) -> bool:
        """Whether it may set this environment variable, for the build or in the module."""
        return any(variable in method.variables or variable in method.exports for method in self._methods)

    def reads_toolchain_option(self, name: str) -> bool:
        """Whether its own code looks at this key of `toolchainopts`."""
        return any(name in method.toolchain_options for method in self._methods)

    def needed_software(self, *, as_extension: bool = False) -> Sequence[Sequence[str]]:
        """What it stops without, whatever the easyconfig says. Of each item, one must be loaded."""
        if as_extension not in self._needed:
            self._needed[as_extension] = self._follow_needs(as_extension)
        return self._needed[as_extension]

    def _follow_needs(self, as_extension: bool) -> Sequence[Sequence[str]]:
        names = {name for methods in self._classes for name in methods}
        starts = ["install_extension"] if as_extension else sorted(name for name in names if name.endswith("_step"))
        pending, seen, found = [(name, 0) for name in starts], set(), []
        while pending:
            name, first = call = pending.pop()
            level = next((one for one in range(first, len(self._classes)) if name in self._classes[one]), None)
            if level is not None and call not in seen:
                seen.add(call)
                method = self._classes[level][name]
                found += [one for one in method.needs if one not in found]
                pending += [(one.lstrip("."), level + 1 if one[0] == "." else 0) for one in method.calls]
        return found

    def has_own(self, method: str) -> bool:
        """Whether the class itself defines this method, such as `build_step`."""
        return method in self._classes[0]


def _live_methods(classes: Sequence[Mapping[str, Method]]) -> Iterator[Method]:
    hidden: set[str] = set()
    called: set[str] = {MODULE_LEVEL}
    for methods in classes:
        live = [method for name, method in methods.items() if name not in hidden or name in called]
        yield from live
        hidden.update(methods)
        called.update(name for method in live for name in method.inherits)
