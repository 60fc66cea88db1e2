"""What a plug-in can reach, read from the source of a checkout with griffe."""

from __future__ import annotations

import ast
import textwrap
from dataclasses import dataclass, field, replace

import griffe

MODULES = ("api", "testing")
# Besides the tuples. Every other class is made by the engine, so its constructor is no promise.
MADE_BY_RULES = ("CommandLine", "Finding", "Found", "Setting")
# A record of the engine's, whose form follows its cache.
INTERNAL = ("ecreview.engine.rule.Declaration",)
OPERATORS = ("__bool__", "__call__", "__contains__", "__getitem__", "__iter__", "__len__", "__str__")
STANDARD_BASES = ("Enum", "Exception", "Protocol", "str")


@dataclass
class Name:
    """A class, function or constant, or a member of a class."""

    name: str
    kind: str
    place: str
    docstring: str
    type: str = ""
    value: str = ""
    parameters: list[tuple[str, str, str]] | None = None
    """Name, annotation and default, with `*` and `/` where Python has them."""
    bases: list[str] = field(default_factory=list)
    members: list[Name] = field(default_factory=list)
    owner: str = ""
    """The class that defines a member."""


def read_surface(checkout):
    """The names of each public module, and under None the types that their signatures lead to."""
    package = griffe.load("ecreview", search_paths=[checkout], allow_inspection=False, try_relative_path=False)
    exported = {
        f"ecreview.{module}": [package[module][str(name)].final_target for name in package[module].exports]
        for module in MODULES
        if module in package.members
    }
    reader = _Reader(package, [one for objects in exported.values() for one in objects])
    surface = {module: [reader.read(one) for one in objects] for module, objects in exported.items()}
    surface[None] = [reader.read(one) for one in reader.reached]  # which grows meanwhile
    return {module: sorted(names, key=lambda one: (one.name.lower(), one.name)) for module, names in surface.items()}


class _Reader:
    def __init__(self, package, exported):
        self.package = package
        self.seen = {*INTERNAL, *(one.path for one in exported)}
        self.reached = []

    def read(self, one):
        name = Name(one.name, "", str(one.relative_package_filepath), _docstring(one))
        if one.is_class:
            self.read_class(one, name)
        elif one.is_function and not any(str(used.value) == "lazy" for used in one.decorators):
            labels = sorted(one.labels & {"classmethod", "staticmethod"})
            name.kind = "function" if one.parent.is_module else labels[0] if labels else "method"
            name.parameters, name.type = self.parameters(one), self.follow(one.returns)
        elif one.is_function:
            name.kind, name.type = "attribute", self.follow(one.returns)
        elif _is_type_alias(one):
            name.kind, name.value = "alias", self.follow(one.value)
        else:
            name.kind, name.type = "constant" if one.parent.is_module else "attribute", self.follow(_type_of(one))
            if isinstance(one.value, str) and (one.parent.is_module or "Enum" in map(str, one.parent.bases)):
                name.value = one.value
        return name

    def read_class(self, one, name):
        classes = [one, *one.mro()]
        name.kind = "tuple" if "NamedTuple" in map(str, one.bases) else "class"
        name.bases = [base.name for base in one.mro()] + [
            base for base in map(str, one.bases) if base in STANDARD_BASES
        ]
        members = {}
        for owner in reversed(classes):
            for member in _own_members(owner):
                new = self.read(member)
                old = members.get(member.name, new)
                docstring, type_ = new.docstring or old.docstring, new.type or old.type
                members[member.name] = replace(new, docstring=docstring, type=type_, owner=owner.name)
        name.members = sorted(members.values(), key=lambda member: (member.name.startswith("_"), member.name))
        if name.kind == "tuple":
            fields = [
                member for member in one.attributes.values() if member.annotation and "property" not in member.labels
            ]
            name.parameters = [(each.name, _code(each.annotation), _code(each.value)) for each in fields]
        elif one.name in MADE_BY_RULES:
            name.parameters = self.parameters(one["__init__"])

    def parameters(self, function):
        found, kinds = [], griffe.ParameterKind
        given = list(function.parameters)[function.parent.is_class and "staticmethod" not in function.labels :]
        for before, one in zip([None, *(one.kind for one in given)], given):
            if one.kind is kinds.keyword_only and before not in (kinds.keyword_only, kinds.var_positional):
                found.append(("*", "", ""))
            stars = {kinds.var_positional: "*", kinds.var_keyword: "**"}.get(one.kind, "")
            found.append((stars + one.name, self.follow(one.annotation), "" if stars else _code(one.default)))
        if count := sum(one.kind is kinds.positional_only for one in given):
            found.insert(count, ("/", "", ""))
        return found

    def follow(self, annotation):
        """Its text. Our classes and type aliases in it become part of the surface."""
        for part in annotation.iterate(flat=True) if isinstance(annotation, griffe.Expr) else ():
            path = part.canonical_path if isinstance(part, griffe.ExprName) else ""
            if not path.startswith("ecreview.") or path.endswith(")"):
                continue
            target = self.package[path.removeprefix("ecreview.")]
            target = target.final_target if target.is_alias else target
            if target.path not in self.seen and (target.is_class or _is_type_alias(target)):
                self.seen.add(target.path)
                self.reached.append(target)
        return _code(annotation)


def _own_members(owner):
    members = {name: member for name, member in owner.members.items() if not member.is_alias}
    if "__init__" in members and members["__init__"].lineno:
        # griffe passes over `self.a, self.b = ...`.
        for node in ast.walk(ast.parse(textwrap.dedent(members["__init__"].source))):
            if (
                isinstance(node, ast.Attribute)
                and isinstance(node.ctx, ast.Store)
                and ast.unparse(node.value) == "self"
            ):
                members.setdefault(node.attr, griffe.Attribute(node.attr, parent=owner))
    return [member for name, member in members.items() if not name.startswith("_") or name in OPERATORS]


def _type_of(attribute):
    """As annotated; else that of the constructor's parameter that it is set to, or the class that is called for it."""
    value, constructor = attribute.value, attribute.parent.members.get("__init__")
    if attribute.annotation and str(attribute.annotation) != "Final":
        return attribute.annotation
    if constructor and isinstance(value, griffe.ExprName) and value.name in constructor.parameters:
        return constructor.parameters[value.name].annotation
    if isinstance(value, griffe.ExprCall) and str(value.function).isidentifier() and str(value.function)[0].isupper():
        return value.function
    return None


def _is_type_alias(one):
    is_named_so = one.name[0].isupper() and not one.name.isupper()
    return one.is_attribute and one.parent.is_module and is_named_so


def _docstring(one):
    return one.docstring.value if one.docstring else ""


def _code(expression):
    """Spelt the same by every version of griffe."""
    return "" if expression is None else ast.unparse(ast.parse(str(expression), mode="eval"))
