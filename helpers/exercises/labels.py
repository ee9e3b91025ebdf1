"""The words that head the values of a counter-example, in the learner's language."""

from helpers.base.language import N_, _

# Keys of cases and of `seen` that are words. Any other key names something in the learner's code.
_WORDS = frozenset(
    {
        N_("given to on_text"),
        N_("given to put"),
        N_("fit folds a turn"),
        N_("logged"),
        N_("paid"),
        N_("read, in turn"),
        N_("refusal"),
        N_("refusal for an unknown key"),
        N_("reviewed"),
        N_("room, in messages (each fold takes up one)"),
        N_("sent"),
        N_("stored"),
        N_("summaries made"),
        N_("the model's replies"),
        N_("thread after"),
        N_("thread before"),
        N_("which call raises"),
        N_("yielded"),
    }
)


def label(key: str) -> str:
    return _(key) if key in _WORDS else key
