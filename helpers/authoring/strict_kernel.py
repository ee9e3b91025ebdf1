"""Run as a kernel starts, in `build` and under nbval: LangChain's deprecations become errors."""


def _set_up() -> None:
    import logging
    import warnings

    # Importing these puts LangChain's own filters first, so ours must come after.
    import langchain  # noqa: F401
    from langchain_core._api.deprecation import (
        LangChainDeprecationWarning,
        LangChainPendingDeprecationWarning,
    )
    from langgraph.warnings import LangGraphDeprecationWarning

    warnings.simplefilter("error", LangChainDeprecationWarning)
    warnings.simplefilter("error", LangChainPendingDeprecationWarning)
    warnings.simplefilter("error", LangGraphDeprecationWarning)
    # On a new machine it says that it is building its cache, which no saved output holds.
    logging.getLogger("matplotlib.font_manager").setLevel(logging.ERROR)


_set_up()
del _set_up
