"""What every provider accepts, but costs money, misleads the model or leaks data."""

# ruff: noqa: E501  (a row is easier to read and to search with each text on one line)

from helpers.base.language import N_
from helpers.history.findings import Rule

# fmt: off
_TABLE = (
    Rule(
        "doubled_history", "12_debugging",
        N_("From here, the conversation repeats what it said from message {first}."),
        N_("Let one party own the history. An agent with a checkpointer already has it, so send only the new message."),
    ),
    Rule(
        "repeated_rules", "12_debugging",
        N_("This human message repeats instructions from message {first}."),
        N_("State standing rules once, in the system message. A human message holds only this turn's task."),
    ),
    Rule(
        "bloated_result", "05_tool_loops",
        N_("This tool result holds about {tokens:,} tokens, and is sent again on every later turn."),
        N_("Return only what the model needs, and keep the rest in the `artifact`."),
    ),
    Rule(
        "image_resent", "09_multimodal",
        N_("This image is already in message {first}, so every request pays for it more than once."),
        N_("Send an image once. After the model has read it, keep its text and a reference in the history."),
    ),
    Rule(
        "stale_image", "09_multimodal",
        N_("This image's data is still sent with every request, {turns} or more turns later."),
        N_("Send an image once. After the model has read it, keep its text and a reference in the history."),
    ),
    Rule(
        "over_budget", "06_trimming",
        N_("At this message the conversation passes its budget of {budget:,} tokens."),
        N_("Trim or summarise the older turns, and leave room for the reply."),
    ),
    Rule(
        "injected_instructions", "12_debugging",
        N_("This tool result reads like an instruction to the model: “{text}”."),
        N_("Treat what tools return as data: keep only the fields you need, and have a person approve risky actions."),
    ),
    Rule(
        "personal_data", "12_debugging",
        N_("This message holds {what} ({masked}), which would reach the provider and its logs."),
        N_("Mask it before it enters the history, and let tools look it up by an id."),
    ),
)
# fmt: on
PITFALLS = {rule.name: rule for rule in _TABLE}
