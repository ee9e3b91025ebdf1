"""What a learner imports. Each name loads on first use, so a lesson pays only for what it uses."""

import sys

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def _draw_report(report: object) -> dict[str, str]:
    from helpers.views.findings import report_bundle

    return report_bundle(report)


# Registered by name, so neither the diagnosis nor the views load until a report is displayed.
if "IPython" in sys.modules and (_shell := sys.modules["IPython"].get_ipython()):
    _shell.display_formatter.mimebundle_formatter.for_type_by_name(
        "helpers.history.findings", "Report", _draw_report
    )
