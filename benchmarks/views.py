"""How `show` grows with the history, and how quickly each lab reacts.

python benchmarks/views.py
"""

import time
from collections.abc import Callable
from functools import partial

from langchain_core.messages import convert_to_openai_messages

from helpers import diagnose, offline_model
from helpers.views.cards import cards_sheet, sheet_html, sheet_text
from helpers.views.changes import changes_sheet
from helpers.views.findings import report_sheet
from helpers.views.html import styled
from helpers.views.labs import samples
from helpers.views.labs.chat import ChatLab
from helpers.views.labs.streaming import StreamingLab
from helpers.views.labs.tool_loop import ToolLoopLab
from helpers.views.labs.trimming import TrimmingLab
from helpers.views.labs.wire import WireLab


def milliseconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(5):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return min(times) * 1000


def history(size: int) -> list:
    """The same few texts over and over, which is the hard case for a comparison."""
    return [message for _ in range(size // 5) for message in samples.tool_turn()]


def drawn(make: Callable, *arguments: object) -> int:
    sheet = make(*arguments)
    return len(styled(sheet_html(sheet)) + sheet_text(sheet))


def main() -> None:
    jobs: dict[str, list] = {}
    for size in (1_000, 10_000):
        messages = history(size)
        dicts = convert_to_openai_messages(messages)
        for name, job in {
            "show(messages)": (cards_sheet, messages),
            "show(before, after), objects": (changes_sheet, messages, messages[size // 2 :]),
            "show(before, after), dicts": (changes_sheet, dicts, dicts[size // 2 :]),
            "drawing a diagnosis": (report_sheet, diagnose(messages[2:])),
        }.items():
            jobs.setdefault(name, []).append(partial(drawn, *job))
    print(f"{'CPU time':32}{'1,000':>10}{'10,000':>10}{'ratio':>8}{'page':>9}")
    for name, (small, large) in jobs.items():
        few, many = milliseconds(small), milliseconds(large)
        print(f"{name:32}{few:7.1f} ms{many:7.1f} ms{many / few:7.1f}x{large() / 1000:6.0f} kB")

    messages = history(100)
    loop = ToolLoopLab(messages, [], None, None)
    loop.step.max = loop.step.value = len(messages) - 1
    stream = StreamingLab(None, None, None)
    stream.position.max = stream.position.value = len(stream.recording.value.chunks) - 1
    chat = ChatLab(offline_model(), attachments=False)
    chat.history = list(messages)
    print("\nOne reaction in the kernel, with 100 messages (streaming: its sample)")
    for name, react in {
        "trimming": TrimmingLab(messages, None, "", None).redraw,
        "tool loop": loop.redraw,
        "streaming": stream.redraw,
        "wire": WireLab([("", messages)]).redraw,
        "chat, with the offline call": partial(chat.send, "What is my name?"),
    }.items():
        print(f"{name:32}{milliseconds(react):7.1f} ms")


if __name__ == "__main__":
    main()
