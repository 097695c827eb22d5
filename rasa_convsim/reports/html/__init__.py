"""`report.html`: one file that needs no server and fetches nothing."""

from rasa_convsim.reports.html.page import write_report

__all__ = ["write_report"]
