"""The slow libraries that the fork server imports for all workers, once one of them has needed it.

A worker can only pick from this list, so student code never chooses what the server runs.
"""

SHARED = (
    "helpers.history.diagnosis",
    "helpers.history.tokens",
    "helpers.model.clients",
    "langchain.agents",
    "langchain.agents.middleware",
    "langchain.messages",
    "langchain.tools",
    "langchain_core.load",
    "langchain_core.messages.utils",
    "langchain_core.output_parsers.string",
    "langchain_core.prompts.chat",
    "langchain_core.runnables.base",
    "langchain_core.tools.convert",
    "langchain_openai",
    "langgraph.checkpoint.sqlite",
    "langgraph.graph",
    "numpy",
    "pandas",
    "PIL.Image",
)
