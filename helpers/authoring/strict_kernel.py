"""Run as a kernel starts, in `build` and under nbval: LangChain's deprecations become errors."""


def _forbid_deprecated_calls() -> None:
    import warnings

    # Importing these puts LangChain's own filters first, so ours must come after.
    import langchain  # noqa: F401
    from langchain_core._api import LangChainDeprecationWarning, LangChainPendingDeprecationWarning
    from langgraph.warnings import LangGraphDeprecationWarning

    for category in (
        LangChainDeprecationWarning,
        LangChainPendingDeprecationWarning,
        LangGraphDeprecationWarning,
    ):
        warnings.filterwarnings("error", category=category)


_forbid_deprecated_calls()
del _forbid_deprecated_calls
