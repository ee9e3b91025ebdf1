"""Tool calls and their results: every call is answered once, straight after it."""

from typing import Any

from helpers.history.findings import Fault, clip, fault

IDS_SHOWN = 10


def calls_of(message: dict[str, Any]) -> list[dict[str, Any]]:
    """An assistant turn's calls, leaving out what is too malformed to be one."""
    calls = message.get("tool_calls")
    if not isinstance(calls, list) or message.get("role") not in ("assistant", "ai"):
        return []
    return [call for call in calls if isinstance(call, dict)]


class Pairing:
    """Reads messages in order, and remembers only the latest calling turn."""

    def __init__(self) -> None:
        self.caller: int | None = None
        self.answers: dict[str, int | None] = {}  # By call id: where its result is.

    def read(self, index: int, message: dict[str, Any]) -> list[Fault]:
        if message.get("role") == "tool":
            return self._result(index, message.get("tool_call_id"))
        faults = self.finish()
        for call in calls_of(message) if "tool_calls" in message else ():
            self.caller = index
            if isinstance(call_id := call.get("id"), str):
                if call_id in self.answers:
                    faults.append(fault("duplicate_call_id", index, id=clip(call_id)))
                self.answers[call_id] = None
        return faults

    def _result(self, index: int, call_id: Any) -> list[Fault]:
        if self.caller is None:
            return [fault("orphan_result", index)]
        if not isinstance(call_id, str):
            return []  # The shape rules report it.
        if call_id not in self.answers:
            return [fault("wrong_call_id", index, id=clip(call_id))]
        if (first := self.answers[call_id]) is not None:
            return [fault("duplicate_result", index, id=clip(call_id), first=first)]
        self.answers[call_id] = index
        return []

    def finish(self) -> list[Fault]:
        """Close the calling turn, at the next other message or at the end of the list."""
        if self.caller is None:
            return []
        waiting = [clip(call_id) for call_id, answer in self.answers.items() if answer is None]
        caller, self.caller, self.answers = self.caller, None, {}
        ids = ", ".join(waiting[:IDS_SHOWN]) + (", …" if len(waiting) > IDS_SHOWN else "")
        return [fault("unanswered_call", caller, ids=ids)] if waiting else []
