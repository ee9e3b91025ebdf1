"""What a learner imports. Each name loads on first use, so a lesson pays only for what it uses."""

from importlib import import_module
from typing import Any

_HOMES = {
    "check": "exercises.self_study",
    "count_tokens": "history.tokens",
    "data_path": "base.paths",
    "diagnose": "history.diagnosis",
    "fake_model": "model.clients",
    "get_model": "model.clients",
    "last_request": "model.recorder",
    "offline_model": "model.clients",
    "progress": "exercises.course_map",
    "set_language": "base.language",
    "show": "views.display",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__
