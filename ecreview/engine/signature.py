"""What a rule asks for, read from its annotations. They may be text, and name classes that were never imported."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

from ecreview.engine.spelling import did_you_mean

WHOLES = ("Easyconfig", "PythonFile", "Easystack", "PatchFile", "BrokenFile", "IdleSuppression")
_IN_EASYCONFIG = ("Section", "Extension", "Component", "Setting", "Dependency", "Download", "Source", "Patch")
PARTS = {**dict.fromkeys(_IN_EASYCONFIG, ("Easyconfig",)), "Command": ("Easyconfig", "PythonFile")}
"""The subjects that lie within a file, each with the kinds of file that have it."""

_SHARED = ("Repository", "Archives", "Archives | None")
_OPTIONAL = r"(?:\w+\.)*Optional\[(.+)\]|(.+?) *\| *None"
_MANY = r"(?:\w+\.)*(?:list|List|Sequence|Iterable|Collection)\[(.+)\]"


def read_signature(function: Callable[..., Any]) -> tuple[str, bool, list[str]]:
    """The subject, whether it takes many at once, and what it takes beside it. Raises `TypeError`."""
    code = function.__code__
    first, *others = code.co_varnames[: code.co_argcount] or ("",)

    def refuse(parameter: str, found: str, known: list[str]) -> TypeError:
        fault = f"takes `{parameter}: {found}`" if found else "has no annotated first parameter"
        choices = f"There it can take {', '.join(known)}.{did_you_mean(found, known)}"
        return TypeError(f"The rule {function.__name__} {fault}. {choices}")

    for keyword in code.co_varnames[code.co_argcount :][: code.co_kwonlyargcount]:
        if keyword not in (function.__kwdefaults__ or ()):
            raise TypeError(f"The rule {function.__name__} takes `{keyword}` only by keyword. Take out the `*`.")
    written = _text(function.__annotations__.get(first, ""))
    many = re.fullmatch(_MANY, written) if "[" in written else None
    subject = _class_name(function, many[1] if many else written)
    known = [*WHOLES] if many else [*WHOLES, *PARTS]
    if subject not in known:
        raise refuse(first, written, [f"list[{name}]" for name in known] if many else known)
    known = [*_SHARED, *PARTS.get(subject, ())]
    beside = []
    for parameter in others:
        written = _text(function.__annotations__.get(parameter, "Repository"))
        optional = re.fullmatch(_OPTIONAL, written) if "[" in written or "|" in written else None
        beside.append(
            f"{_class_name(function, optional[1] or optional[2])} | None"
            if optional
            else _class_name(function, written)
        )
        if beside[-1] not in known:
            raise refuse(parameter, written, known)
        if beside[-1] not in _SHARED:  # a subject is in one file
            known = [*_SHARED, beside[-1]]
    return subject, bool(many), beside


def _text(annotation: object) -> str:
    if isinstance(annotation, str) and annotation.isidentifier():
        return annotation
    is_class = isinstance(annotation, type) and not hasattr(annotation, "__origin__")
    text = f"{annotation.__module__}.{annotation.__name__}" if is_class else str(annotation)  # type: ignore[attr-defined]
    return re.sub(r"""ForwardRef\((.*?)\)|builtins\.""", r"\1", text).replace("'", "").replace('"', "")


def _class_name(function: Callable[..., Any], written: str) -> str:
    """Through any alias. A class of the same name from elsewhere keeps its module, and so is unknown."""
    module, _, name = written.rpartition(".")
    bound = function.__globals__.get(written)
    if isinstance(bound, type) and bound.__module__.startswith("ecreview."):  # as in nearly every rule
        return bound.__name__
    if not written.replace(".", "_").isidentifier():
        return written
    if not module:
        bound = function.__globals__.get(name)
        return _class_name(function, _text(bound)) if isinstance(bound, type) and "." in _text(bound) else name
    top = module.partition(".")[0]
    home = getattr(function.__globals__.get(top), "__name__", top)
    return name if home == "api" or home.partition(".")[0] == "ecreview" else written
