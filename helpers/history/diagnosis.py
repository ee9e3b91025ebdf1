"""`diagnose`: everything that is wrong with a conversation, and how to mend it."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from helpers.base.language import _
from helpers.history.findings import Fault, Finding, Report
from helpers.history.pitfall_table import PITFALLS
from helpers.history.pitfalls import BUDGET, Pitfalls
from helpers.history.rule_table import RULES
from helpers.history.rules import Validator, known_provider
from helpers.history.wire import as_messages, is_message_object, message_to_wire

__all__ = ["Finding", "Report", "diagnose", "findings_in"]

ALL_RULES = RULES | PITFALLS
TRANSLATED_VALUES = ("expected", "got", "what")


def diagnose(
    messages: Any,
    provider: str = "openai",
    *,
    tools: Iterable[Any] | None = None,
    model: Any = None,
    budget: int | None = BUDGET,
    context_window: int | None = None,
) -> Report:
    """Report what `provider` would refuse (`.errors`) and what will hurt anyway (`.warnings`).

    `messages` may hold message objects, dicts or tuples, or be a prompt value, an agent's state
    or a whole request such as `last_request()`. Dicts are judged as they are, and objects as
    `ChatOpenAI` would send them. `model` is a name or a `ChatOpenAI`. Passing `budget` tokens
    is a warning, and passing `context_window` is an error.
    """
    provider, items = known_provider(provider), as_messages(messages)
    # An agent's state holds objects, and its other keys are not request options.
    is_request = isinstance(messages, Mapping) and not any(map(is_message_object, items))
    options = dict(messages) if is_request and "messages" in messages else {}
    if model is not None:
        options |= getattr(model, "extra_body", None) or {}
        options["model"] = getattr(model, "model_name", model)
    if tools is not None:
        options["tools"] = [_offered(tool) for tool in tools]
    findings = sorted(
        findings_in(items, provider, options, budget, context_window),
        key=lambda finding: -1 if finding.index is None else finding.index,
    )
    errors = [finding for finding in findings if finding.severity == "error"]
    warnings = [finding for finding in findings if finding.severity == "warning"]
    return Report(items, provider, errors, warnings)


def findings_in(
    items: Iterable[Any],
    provider: str,
    options: Mapping[str, Any],
    budget: int | None = BUDGET,
    context_window: int | None = None,
) -> Iterator[Finding]:
    """Findings as they come to light, in one pass that keeps no message."""
    validator, pitfalls = Validator(provider, options, context_window), Pitfalls(budget)
    for index, item in enumerate(items):
        message = message_to_wire(item)
        faults = validator.read(index, message)
        if isinstance(message, dict):
            faults += pitfalls.read(index, message)
        for found in faults:
            yield _in_words(found, provider)
    for found in validator.finish():
        yield _in_words(found, provider)


def _in_words(found: Fault, provider: str) -> Finding:
    rule = ALL_RULES[found.rule]
    values = {key: _(v) if key in TRANSLATED_VALUES else v for key, v in found.values.items()}
    message, fix = (_(text, provider=provider, **values) for text in (rule.message, rule.fix))
    severity = "error" if rule.refusal else "warning"
    return Finding(rule.name, found.position, message, fix, rule.chapter, severity)


def _offered(tool: Any) -> Any:
    """A tool as `bind_tools` would offer it."""
    if isinstance(tool, dict) and (tool.get("type") == "function" or "function" in tool):
        return tool
    from langchain_core.utils.function_calling import convert_to_openai_tool

    return convert_to_openai_tool(tool)
