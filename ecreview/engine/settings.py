"""Settings: from `ecreview.toml` or `[tool.ecreview]`, overridden by the command line."""

from __future__ import annotations

import copy
import os
from collections.abc import Collection, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

from ecreview import UserError
from ecreview.engine.discovery import rules_named, unknown_rule
from ecreview.engine.finding import Severity
from ecreview.engine.rule import Rule
from ecreview.engine.spelling import did_you_mean
from ecreview.storage.files import Blob
from ecreview.storage.paths import absolute

PROFILES = ("site", "upstream", "strict")
FAILING_LEVELS = ("error", "warning", "hint", "never")
FILE_NAMES = ("ecreview.toml", "pyproject.toml")


class Settings(NamedTuple):
    folder: str = os.sep
    """Where the settings file lies: patterns and paths are relative to it."""
    profile: str = "upstream"
    select: tuple[str, ...] | None = None
    extend_select: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    """These do not run, whatever is selected. `SettingsFinder` has settled which of two contrary wishes counts."""
    exclude: tuple[str, ...] = ()
    per_path_ignores: tuple[tuple[str, tuple[str, ...]], ...] = ()
    robot_paths: tuple[str, ...] | None = None
    """If they are given, `eb`'s variables are not read."""
    installed_easyconfigs: bool = True
    easyblock_paths: tuple[str, ...] = ()
    source_path: tuple[str, ...] | None = None
    """If it is given, `eb`'s variable is not read."""
    baseline: str | None = None
    fail_on: str = "warning"

    def fails_on(self, severity: Severity) -> bool:
        return self.fail_on != "never" and FAILING_LEVELS.index(severity.value) <= FAILING_LEVELS.index(self.fail_on)

    def excludes(self, path: str) -> bool:
        return any(self._matches(pattern, path) for pattern in self.exclude)

    def ignored_in(self, path: str) -> tuple[str, ...]:
        return tuple(name for pattern, names in self.per_path_ignores if self._matches(pattern, path) for name in names)

    def _matches(self, pattern: str, path: str) -> bool:
        """A pattern with no slash matches any one name; another matches from the settings' folder."""
        parts = os.path.relpath(path, self.folder).split(os.sep)
        pattern = pattern.rstrip("/")
        if "/" not in pattern:
            return any(fnmatchcase(part, pattern) for part in parts)
        pattern = pattern.removeprefix("./").lstrip("/")
        starts = ["/".join(parts[:length]) for length in range(1, len(parts) + 1)]
        return any(fnmatchcase(start, one) for start in starts for one in (pattern, pattern.replace("**/", "")))


_KEYS = [field.replace("_", "-") for field in Settings._fields if field != "folder"]
_CHOICES = {"profile": PROFILES, "fail-on": FAILING_LEVELS}
_RULE_LISTS = ("select", "extend-select", "ignore")


class SettingsFinder:
    """Gives each folder the settings of the nearest file at or above it, or those of `config`."""

    def __init__(self, rules: Mapping[str, Rule], overrides: Mapping[str, Any], config: str | None = None) -> None:
        for key in _RULE_LISTS:
            _check_rule_names(overrides.get(key.replace("-", "_"), ()), rules, f"--{key}")
        self.notes: list[str] = []
        """Doubts that need not stop a run: a folder may exist only on the cluster."""
        self.config = config
        self.rules = rules
        self._overlay: Mapping[str, Blob | None] = {}
        self._overrides = overrides
        self._found: dict[str, Settings] = {}
        self._fixed = None
        if config is not None:
            self._fixed = self._read(absolute(config))
            if self._fixed is None:
                raise UserError(f"{config} has no [tool.ecreview] table.")

    def seeing(self, overlay: Mapping[str, Blob | None]) -> SettingsFinder:
        """Another, which takes these in place of the files on disk. None hides a file."""
        other = copy.copy(self)
        other._overlay, other._found, other.notes = overlay, {}, [*self.notes]
        return other

    def of(self, folder: str, entries: Collection[str] | None = None) -> Settings:
        """Whoever has listed the folder passes its `entries`, which spares looking for the files."""
        if folder not in self._found:
            self._found[folder] = self._fixed or self._search(folder, None if self._overlay else entries)
        return self._found[folder]

    def in_file(self, path: str) -> Settings | None:
        """None if there is no such file, or it holds only other tools' settings."""
        laid = os.path.realpath(path) if self._overlay and path not in self._overlay else path
        if laid not in self._overlay:
            return self._read(path) if os.path.isfile(path) else None
        blob = self._overlay[laid]
        return None if blob is None else self._read(path, blob.content)

    def _search(self, folder: str, entries: Collection[str] | None) -> Settings:
        for name in FILE_NAMES if entries is None else filter(entries.__contains__, FILE_NAMES):
            if settings := self.in_file(os.path.join(folder, name)):
                return settings
        parent = os.path.dirname(folder)
        return self._overridden(Settings()) if parent == folder else self.of(parent)

    def _overridden(self, settings: Settings) -> Settings:
        overrides = dict(self._overrides)
        asked_for = (*overrides.get("select", ()), *overrides.get("extend_select", ()))
        in_file = self._ignored(settings.ignore, (*(settings.select or ()), *settings.extend_select))
        on_command_line = self._ignored(overrides.get("ignore", ()), asked_for)
        overrides["ignore"] = tuple(sorted((in_file - rule_ids(asked_for, self.rules)) | on_command_line))
        kept = () if "select" in overrides else settings.extend_select
        overrides["extend_select"] = (*kept, *overrides.get("extend_select", ()))
        return settings._replace(**overrides)

    def _ignored(self, names: Sequence[str], asked_for: Sequence[str]) -> set[str]:
        """Among names that are given in one place, a rule's beats its family's; between equals, ignoring wins."""
        return rule_ids(names, self.rules) - ({*asked_for} - {*names})

    def _read(self, path: str, content: bytes | None = None) -> Settings | None:
        is_shared = os.path.basename(path) == "pyproject.toml"
        try:
            if content is None:
                with open(path, "rb") as stream:
                    content = stream.read()
            text = content.decode("utf-8-sig")
            if is_shared and "ecreview" not in text:
                return None
            import tomli

            table = tomli.loads(text)
        except (OSError, ValueError) as error:
            raise UserError(f"{path} cannot be read as UTF-8 TOML: {error}") from None
        except RecursionError:
            raise UserError(f"{path} is nested too deeply to be read. No setting has more than two levels.") from None
        if is_shared or list(table) == ["tool"]:
            tools = table.get("tool")
            if not isinstance(tools, dict) or not isinstance(tools.get("ecreview"), dict):
                return None
            table = tools["ecreview"]
        values = {key.replace("-", "_"): self._value(path, key, value) for key, value in table.items()}
        return self._overridden(Settings(os.path.dirname(path), **values))

    def _value(self, path: str, key: str, value: object) -> Any:
        where = f"{path}: `{key}`"
        if key in ("fetch", "allow-host"):
            raise UserError(f"{where} is not a setting: only whoever runs ecreview may choose that, with --{key}.")
        if key not in _KEYS:
            raise UserError(f"{where} is not a setting.{did_you_mean(key, _KEYS) or ' There are: ' + ', '.join(_KEYS)}")
        if choices := _CHOICES.get(key):
            if value not in choices:
                advice = did_you_mean(value, choices) if isinstance(value, str) else ""
                raise UserError(f"{where} must be {', '.join(choices[:-1])} or {choices[-1]}.{advice}")
            return value
        if key == "installed-easyconfigs":
            if not isinstance(value, bool):
                raise UserError(f"{where} must be true or false, without quotes.")
            return value
        if key == "baseline":
            if not isinstance(value, str) or "\0" in value:
                raise UserError(f"{where} must be a file's name, in quotes.")
            return absolute(os.path.join(os.path.dirname(path), os.path.expanduser(value)))
        if key == "per-path-ignores":
            if not isinstance(value, dict):
                raise UserError(f'{where} must be a table, with entries such as "old/*" = ["parameter-order"].')
            return tuple((pattern, self._value(path, "ignore", names)) for pattern, names in value.items())
        if key == "source-path" and isinstance(value, str):
            value = list(filter(None, value.split(os.pathsep)))
        if not isinstance(value, list) or not all(isinstance(item, str) for item in value):
            raise UserError(f"{where} must be a list of strings, in square brackets.")
        if key in _RULE_LISTS:
            _check_rule_names(value, self.rules, where)
        if key.endswith(("-path", "-paths")):
            if any("\0" in one for one in value):
                raise UserError(f"{where} has a null character, which no path can have.")
            paths = [absolute(os.path.join(os.path.dirname(path), os.path.expanduser(one))) for one in value]
            for missing in (one for one in paths if not os.path.exists(one)):
                self.notes.append(f"{where} names {missing}, which does not exist.")
            return tuple(paths)
        return tuple(value)


def rule_ids(names: Sequence[str], rules: Mapping[str, Rule]) -> set[str]:
    wanted = set(names)
    return {rule.id for rule in rules.values() if rule.id in wanted or rule.family in wanted} if wanted else set()


def _check_rule_names(names: Sequence[str], rules: Mapping[str, Rule], where: str) -> None:
    for name in names:
        if not rules_named(name, rules):
            raise UserError(f"{where}: {unknown_rule(name, rules)}")
