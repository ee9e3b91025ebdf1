"""Limits on a request's options, once helpers.history has checked their types."""

from helpers.model.replies import Json, Response, error

_RANGES = {
    "n": (1, 128),
    "max_tokens": (1, 2**31),
    "max_completion_tokens": (1, 2**31),
    "temperature": (0, 2),
    "top_p": (0, 1),
}


def parameter_error(body: Json) -> Response | None:
    if not body.get("model"):
        return error(400, "You must provide a model parameter.", "model")
    for name, (low, high) in _RANGES.items():
        if body.get(name) is not None and not low <= body[name] <= high:
            return _invalid(name, f"expected a value from {low} to {high}")
    if body.get("stream_options") and not body.get("stream"):
        return _invalid("stream_options", "it is only allowed when 'stream' is enabled")
    return None


def _invalid(param: str, reason: str) -> Response:
    return error(400, f"Invalid value for '{param}': {reason}.", param, "invalid_value")
