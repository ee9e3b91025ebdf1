"""What a learner imports. Each name loads on first use, so a lesson pays only for what it uses."""

import re
import sys
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from helpers.base.language import set_language as set_language
    from helpers.base.paths import data_path as data_path
    from helpers.exercises.course_map import progress as progress
    from helpers.exercises.self_study import check as check
    from helpers.history.diagnosis import diagnose as diagnose
    from helpers.history.tokens import count_tokens as count_tokens
    from helpers.model.clients import fake_model as fake_model
    from helpers.model.clients import get_model as get_model
    from helpers.model.clients import offline_model as offline_model
    from helpers.model.fallback import ensure_tool_call as ensure_tool_call
    from helpers.model.recorder import last_request as last_request
    from helpers.views.display import show as show
    from helpers.views.labs.chat import chat_lab as chat_lab
    from helpers.views.labs.streaming import streaming_lab as streaming_lab
    from helpers.views.labs.tool_loop import tool_loop_lab as tool_loop_lab
    from helpers.views.labs.trimming import trimming_lab as trimming_lab
    from helpers.views.labs.wire import wire_lab as wire_lab

# Editors read the imports above; so does this, and the names are listed only once.
_HOMES = {
    name: module
    for module, name in re.findall(
        r"from (helpers\.\S+) import (\w+) as \2", Path(__file__).read_text(encoding="utf-8")
    )
}


def _load(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(_HOMES[name]), name)
    return value


def __dir__() -> list[str]:
    return list(_HOMES)


def _draw_report(report: Any) -> dict[str, str]:
    from helpers.views.findings import report_bundle

    return report_bundle(report)


if not TYPE_CHECKING:  # hidden, so that a type checker still flags a misspelt name
    __all__ = list(_HOMES)
    __getattr__ = _load

# Registered by name, so neither the diagnosis nor the views load until a report is displayed.
if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    _shell.display_formatter.mimebundle_formatter.for_type_by_name(
        "helpers.history.findings", "Report", _draw_report
    )
