"""Each lab, and `show`, in real JupyterLab. The controls are worked by keyboard."""

import nbformat
import pytest
from playwright.sync_api import expect

from tests.browser.lab import open_course

pytestmark = pytest.mark.browser
KERNEL = {"kernelspec": {"name": "python3", "display_name": "Python 3", "language": "python"}}
CLOSE_NOTEBOOK = """async () => {
    const panel = jupyterapp.shell.currentWidget
    await panel.sessionContext.shutdown()
    panel.dispose()
}"""


@pytest.fixture(scope="module")
def shared_lab(tmp_path_factory):
    with open_course(tmp_path_factory.mktemp("labs") / "course") as opened:
        yield opened


@pytest.fixture
def run(shared_lab, request):
    """Run code in a notebook of its own, and give the cell's output area."""

    def run_code(code):
        name = f"{request.node.name}.ipynb"
        notebook = nbformat.v4.new_notebook(
            cells=[nbformat.v4.new_code_cell(code)], metadata=KERNEL
        )
        nbformat.write(notebook, shared_lab.workspace / name)
        shared_lab.open(name)
        shared_lab.run_all()
        assert shared_lab.errors() == []
        return shared_lab.output(code)

    yield run_code
    shared_lab.page.evaluate(CLOSE_NOTEBOOK)
    assert shared_lab.outside_requests == []


def press(output, label):
    output.get_by_role("button", name=label).press("Enter")


def pick_next(output, label):
    """JupyterLab takes the arrow keys for moving between cells, so open the list first."""
    dropdown = output.get_by_label(label, exact=True)
    dropdown.press("Space")
    expect(dropdown.and_(output.locator("select:open"))).to_have_count(1)
    output.page.keyboard.press("ArrowDown")
    output.page.keyboard.press("Enter")


def test_trimming(run):
    output = run("from helpers import trimming_lab\ntrimming_lab()")
    slider = output.get_by_role("slider")
    for kept in (8, 7):
        slider.press("ArrowLeft")
        expect(output).to_contain_text(f"{kept} kept")
    expect(output).to_contain_text("A provider would refuse this.")
    press(output, "Ask the model")
    expect(output).to_contain_text("The provider answered 400.")
    for kept in range(8, 12):
        slider.press("ArrowRight")
        expect(output).to_contain_text(f"{kept} kept")
    press(output, "Ask the model")
    expect(output.locator(".note", has_text="The model answers")).to_contain_text("Lin Wei")
    pick_next(output, "Strategy")
    expect(output.get_by_text("Token budget")).to_be_visible()


def test_tool_loop(run):
    output = run("from helpers import tool_loop_lab\ntool_loop_lab()")
    for position, status in enumerate([400, 400, 200], 1):
        press(output, "Next")
        expect(output.locator("blockquote")).to_have_count(position + 1)
        expect(output).to_contain_text(f"HTTP {status}")
    pick_next(output, "Break")
    expect(output.locator("pre.block")).to_contain_text("call_wrong")
    expect(output).to_contain_text("HTTP 400")


def test_streaming(run):
    output = run("from helpers import streaming_lab\nstreaming_lab()")
    expect(output).to_contain_text("Not finished.")
    output.get_by_label("Pace").select_option(label="Fast")
    press(output, "Play")
    expect(output).to_contain_text("500 yuan a night in Hangzhou, and 600 in Beijing.")
    expect(output.get_by_role("button", name="Play")).to_be_visible()
    pick_next(output, "Stream")
    expect(output).to_contain_text("Not finished.")
    press(output, "Play")
    expect(output).to_contain_text("finish_reason='tool_calls'")
    expect(output).to_contain_text("{'city': 'Beijing'}")


def test_wire(run):
    output = run("from helpers import wire_lab\nwire_lab()")
    expect(output).to_contain_text("artifact, id, status, usage_metadata")
    output.get_by_label("Form").select_option(label="messages_to_dict")
    expect(output).to_contain_text("Reads back with nothing lost.")
    pick_next(output, "Provider")
    expect(output).to_contain_text("deepseek would refuse this.")


def test_chat(run):
    output = run("from helpers import chat_lab\nchat_lab(attachments=True)")
    chat, context = output.locator(".scroll").first, output.locator(".scroll").last
    box = output.get_by_role("textbox")
    box.press_sequentially("My name is Ada.")
    box.press("Enter")
    expect(context).to_contain_text("2 messages")
    expect(box).to_have_value("")
    box.press_sequentially("What is my name?")
    box.press("Tab")
    output.page.keyboard.press("Space")
    expect(context).to_contain_text("4 messages")
    expect(chat.locator("blockquote").last).to_contain_text("Ada")
    with output.page.expect_file_chooser() as chooser:
        press(output, "Upload")
    chooser.value.set_files({"name": "mine.pdf", "mimeType": "application/pdf", "buffer": b"%PDF"})
    expect(output.get_by_label("Attach")).to_have_value("mine.pdf")
    box.fill("Read this.")
    box.press("Enter")
    expect(context).to_contain_text("mine.pdf")
    expect(output.get_by_label("Attach")).to_have_value("Nothing")


def test_cards_stay_text_and_a_report_draws_itself(run):
    text = "It costs $5 and $6, <b>see</b> https://example.invalid/a"
    output = run(
        "from IPython.display import Math, display\n"
        "from helpers import diagnose, show\n"
        f"show([{text!r}, ('user', [{{'type': 'image', 'url': 'https://example.invalid/a.png'}}])])\n"
        "display(Math('x'))\n"
        "diagnose([{'role': 'tool', 'content': 'x', 'tool_call_id': 'c'}])"
    )
    expect(output.locator("mjx-container")).to_have_count(1)  # MathJax has run, on x alone
    expect(output.locator(".t").first).to_have_text(text)
    expect(output.locator(".mc").locator("a, img")).to_have_count(0)
    expect(output.locator("blockquote .note.error")).to_contain_text("orphan_result")
