"""A diagnosis, drawn as the conversation with its faults marked."""

from collections import defaultdict
from dataclasses import replace

from helpers.base.language import _
from helpers.history.findings import Report
from helpers.views.cards import cards_sheet, sheet_html
from helpers.views.html import styled
from helpers.views.layout import Note, Sheet, legible

MOST_FINDINGS = 50


def verdict(report: Report) -> Note:
    if report.errors:
        return Note("error", f"✗ {report.summary}")
    return Note("warning" if report.warnings else "ok", f"✓ {report.summary}")


def report_sheet(report: Report) -> Sheet:
    findings = [("error", _("✗ Error"), finding) for finding in report.errors]
    findings += [("warning", _("▲ Warning"), finding) for finding in report.warnings]
    general, placed = [verdict(report)], defaultdict(list)
    if len(findings) > MOST_FINDINGS:
        more = _("The first {n} are marked. `.errors` and `.warnings` hold all.", n=MOST_FINDINGS)
        general[0] = replace(general[0], advice=more)
    for kind, title, finding in findings[:MOST_FINDINGS]:
        fix = _("Fix: {fix}", fix=legible(finding.fix))
        source = _("({rule}, chapter {chapter})", rule=finding.rule, chapter=finding.chapter)
        note = Note(kind, title, legible(finding.message), fix, source)
        if finding.index is not None and 0 <= finding.index < len(report.messages):
            placed[finding.index].append(note)
        else:
            general.append(note)
    return Sheet(runs=cards_sheet(report.messages, placed).runs, notes=tuple(general))


def report_bundle(report: Report) -> dict[str, str]:
    return {"text/html": styled(sheet_html(report_sheet(report))), "text/plain": str(report)}
