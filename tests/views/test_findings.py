import subprocess
import sys

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from helpers import diagnose
from helpers.views.findings import report_bundle, report_sheet
from helpers.views.html import prose

IN_IPYTHON = """
import sys
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config
shell = InteractiveShell.instance(config=Config(HistoryManager={"enabled": False}))
from helpers import diagnose
report = diagnose([{"role": "tool", "content": "x", "tool_call_id": "c"}])
assert not [name for name in sys.modules if name.startswith("helpers.views")]
bundle, _metadata = shell.display_formatter.format(report)
assert bundle["text/plain"] == str(report)
print("note error" in bundle["text/html"])
"""


def test_a_report_draws_itself_when_only_diagnose_was_imported():
    done = subprocess.run([sys.executable, "-c", IN_IPYTHON], capture_output=True, text=True)
    assert done.stdout.strip() == "True", done.stderr


def test_a_fault_is_marked_on_its_card_even_deep_in_a_long_history():
    messages = [kind(f"{n}") for n in range(500) for kind in (HumanMessage, AIMessage)]
    messages[601] = ToolMessage("x", tool_call_id="c")
    report = diagnose(messages)
    rows = [row for run in report_sheet(report).runs if not run.label for row in run.rows]
    assert [row.position for row in rows if row.notes] == ["#601"]
    assert prose(report.errors[0].fix) in report_bundle(report)["text/html"]


def test_a_fault_of_the_whole_request_stands_at_the_top():
    assert [note.kind for note in report_sheet(diagnose([])).notes] == ["error", "error"]


def test_thousands_of_faults_keep_the_page_small():
    report = diagnose([ToolMessage("x", tool_call_id=f"c{n}") for n in range(3_000)])
    html = report_bundle(report)["text/html"]
    assert "The first 50 are marked." in html
    assert len(html) < 100_000
