"""EasyBuild's `%(name)s` templates."""

from __future__ import annotations

import re
from collections.abc import Mapping

from ecreview.evaluation.budget import MAX_LENGTH, LimitExceeded
from ecreview.evaluation.value import Value

ACCOUNTS = ("github_account", "bitbucket_account")
# EasyBuild doubles every other `%`, so only a run of them in front of `(name)s` means anything.
_TEMPLATE = re.compile(r"%(?<!%%)(%*)\((\w+)\)s")


def fill(text: str, values: Mapping[str, str], aliases: Mapping[str, str]) -> str:
    """Fill in the templates that have a value, and leave the others as they are."""
    if "%(" not in text:
        return text
    length, parts = len(text), _TEMPLATE.split(text)
    for index in range(1, len(parts), 3):
        further, name = parts[index], parts[index + 1]
        if len(further) % 2:
            parts[index], parts[index + 1] = further[: len(further) // 2 + 1], f"({name})s"
        elif (value := values.get(aliases.get(name, name))) is None:
            parts[index + 1] = f"%({name})s"
        else:
            parts[index], parts[index + 1] = further[: len(further) // 2], value
            length += len(value)
    if length > MAX_LENGTH and len(parts) > 1:
        raise LimitExceeded(f"filling in its templates grows a value past {MAX_LENGTH:,} characters")
    return "".join(parts)


def add_account(values: dict[str, str], name: str, written: Value | None, aliases: Mapping[str, str]) -> None:
    """One of `ACCOUNTS`, which is the software's name in lower case unless it is set."""
    if written is None:
        values[name] = values.get("namelower", "%(namelower)s")
    elif written.text is not None:
        values[name] = fill(written.text, values, aliases)


def name_templates(name: str) -> dict[str, str]:
    return {"name": name, "namelower": name.lower(), "nameletter": name[:1], "nameletterlower": name[:1].lower()}


def version_templates(version: str) -> dict[str, str]:
    parts = version.split(".")
    values = {"version": version, "version_major": parts[0]}
    if len(parts) > 1:
        values["version_minor"] = parts[1]
        values["version_major_minor"] = ".".join(parts[:2])
    if len(parts) > 2:
        values["version_patch"] = parts[2]
        values["version_minor_patch"] = ".".join(parts[1:3])
        values["version_major_minor_patch"] = ".".join(parts[:3])
    return values


def dependency_templates(prefix: str, version: str) -> dict[str, str]:
    parts = version.split(".")
    values = {f"{prefix}ver": version, f"{prefix}majver": parts[0], f"{prefix}shortver": ".".join(parts[:2])}
    if len(parts) > 1:
        values[f"{prefix}minver"] = parts[1]
    return values
