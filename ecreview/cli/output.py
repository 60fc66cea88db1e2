"""`--format`."""

from __future__ import annotations

import importlib
import os

from ecreview.cli.console import emit, say
from ecreview.report.report import Report

FORMATS_WITH_EDITS = ("github", "github-review", "sarif")
FORMATS_WITH_SUMMARY = ("text", "json", "github", "github-review")


def print_report(report: Report, output_format: str) -> None:
    emit(importlib.import_module(f"ecreview.report.{output_format.replace('-', '_')}").render(report))
    if output_format == "github" and (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        from ecreview.report.github import job_summary

        try:
            with open(path, "a", encoding="utf-8", errors="replace") as stream:
                stream.write(job_summary(report))
        except OSError as error:
            say(f"The job's summary cannot be written ({error.strerror}). Check GITHUB_STEP_SUMMARY.")
