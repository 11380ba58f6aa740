"""Reports on runs, models and campaigns, as HTML and PDF, from the window's own plots."""

from gui.reports.asking import ask_report

__all__ = ["ask_report"]
