"""An easyconfig's names and values as JSON data, after the conversions that EasyBuild's parser makes."""

from __future__ import annotations

import math
from typing import Any

from ecreview.evaluation.value import UNKNOWN
from ecreview.model.easyconfig.sections import Easyconfig


def parameters_as_json(easyconfig: Easyconfig) -> dict[str, Any]:
    variables = easyconfig.variables
    return {name: _as_json(converted(name, variables[name].plain)) for name in variables}


def converted(name: str, data: Any) -> Any:
    """As EasyBuild's parser stores a top-level value."""
    if name in ("name", "version") and isinstance(data, (int, float)):
        return str(data)
    if name == "docurls" and isinstance(data, str):
        return [data]
    if name == "checksums" and isinstance(data, (str, dict)):
        return list(data)
    if name == "toolchain" and isinstance(data, (str, list, tuple)):
        fields = data.split(",") if isinstance(data, str) else data
        if len(fields) in (2, 3) and all(isinstance(field, str) for field in fields):
            hidden = [field.strip().lower() in ("yes", "true", "t", "y", "1", "on") for field in fields[2:]]
            return dict(zip(("name", "version", "hidden"), [fields[0].strip(), fields[1].strip(), *hidden]))
    return data


def _as_json(data: Any) -> Any:
    if isinstance(data, (list, tuple)):
        return [_as_json(item) for item in data]
    if isinstance(data, dict):
        return {key if isinstance(key, str) else str(key): _as_json(item) for key, item in data.items()}
    is_json = data is None or isinstance(data, (str, int)) or (isinstance(data, float) and math.isfinite(data))
    return data if is_json and data is not UNKNOWN else {"$unknown": True}
