"""LangSmith tracing uploads every message, so only the course's .env may switch it on."""

import os

import langsmith

from helpers.base.settings import offline_forced
from helpers.model.choice import EnvFile


class _UnlessForcedOffline:
    """LangSmith tests its switch at each run, so this one pauses tracing during a check."""

    def __bool__(self) -> bool:
        return not offline_forced()


def set_tracing(env: EnvFile | None) -> None:
    values = env.values if env else {}
    if values.get("LANGSMITH_TRACING", "").lower() == "true":
        os.environ.update({k: v for k, v in values.items() if k.startswith("LANGSMITH_")})
        langsmith.configure(enabled=_UnlessForcedOffline())  # type: ignore[arg-type]
    else:
        langsmith.configure(enabled=False)
    # With tracing off, LangChain refuses to run at all while one of these old switches is set.
    for name in ("LANGCHAIN_TRACING", "LANGCHAIN_HANDLER"):
        os.environ.pop(name, None)
