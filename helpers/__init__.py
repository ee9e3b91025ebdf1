"""What a learner imports. Each name loads on first use, so a lesson pays only for what it uses.

The launcher runs this file before anything is installed, so it needs only the standard library.
"""

import sys
from importlib import import_module
from typing import Any

_HOMES = {
    "chat_lab": "views.labs.chat",
    "check": "exercises.self_study",
    "count_tokens": "history.tokens",
    "data_path": "base.paths",
    "diagnose": "history.diagnosis",
    "ensure_tool_call": "model.fallback",
    "fake_model": "model.clients",
    "get_model": "model.clients",
    "last_request": "model.recorder",
    "offline_model": "model.clients",
    "progress": "exercises.course_map",
    "set_language": "base.language",
    "show": "views.display",
    "streaming_lab": "views.labs.streaming",
    "tool_loop_lab": "views.labs.tool_loop",
    "trimming_lab": "views.labs.trimming",
    "use_course_font": "views.plots",
    "wire_lab": "views.labs.wire",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
    return value


def __dir__() -> list[str]:
    return __all__


def _draw_report(report: Any) -> dict[str, str]:
    from helpers.views.findings import report_bundle

    return report_bundle(report)


# Registered by name, so neither the diagnosis nor the views load until a report is displayed.
if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    _shell.display_formatter.mimebundle_formatter.for_type_by_name(
        "helpers.history.findings", "Report", _draw_report
    )
