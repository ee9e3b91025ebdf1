"""Short ways to write wire messages, and strategies that generate them."""

from hypothesis import settings
from hypothesis import strategies as st

seeded = settings(max_examples=60, derandomize=True, deadline=None, database=None)
PIXEL = "data:image/png;base64,iVBORw0KGgo="


def system(text="You answer questions about expenses."):
    return {"role": "system", "content": text}


def user(content="What is my balance?", **more):
    return {"role": "user", "content": content, **more}


def reply(content="It is 120 yuan.", **more):
    return {"role": "assistant", "content": content, **more}


def call(call_id="c1", name="balance", arguments="{}", **more):
    function = {"name": name, "arguments": arguments}
    return {"type": "function", "id": call_id, "function": function, **more}


def calling(*calls, **more):
    return reply(None, tool_calls=list(calls or [call()]), **more)


def result(call_id="c1", content="120"):
    return {"role": "tool", "content": content, "tool_call_id": call_id}


def image(url=PIXEL):
    return {"type": "image_url", "image_url": {"url": url}}


def offer(name="balance"):
    return {"type": "function", "function": {"name": name, "parameters": {"type": "object"}}}


def found(findings):
    return [(finding.rule, finding.index) for finding in findings]


@st.composite
def histories(draw):
    """Conversations with tool rounds that every profile accepts."""
    messages = [system()] if draw(st.booleans()) else []
    signed = {"extra_content": {"google": {"thought_signature": "c2ln"}}}
    for turn in range(draw(st.integers(1, 4))):
        messages.append(user(f"Question {turn}"))
        for step in range(draw(st.integers(0 if turn else 1, 2))):
            ids = [f"c{turn}_{step}_{n}" for n in range(draw(st.integers(1, 3)))]
            messages.append(calling(*(call(i, **signed) for i in ids), reasoning_content="Hm."))
            messages += map(result, draw(st.permutations(ids)))
        messages.append(reply(f"Answer {turn}"))
    return messages


WORDS = ("role", "content", "type", "data", "text", "image_url", "url", "function", "name", "id")
WORDS += ("tool_calls", "messages", "user", "assistant", "tool", "ai", "file", "image", "kwargs")
any_json = st.recursive(
    st.sampled_from([None, True, 0, 1.5, "", "{x}", "\ud800", "constructor", *WORDS]),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(WORDS), inner, max_size=4)
    ),
    max_leaves=12,
)
