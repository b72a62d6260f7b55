"""Runs the jobs of `eval`, and prints and writes their results."""

from __future__ import annotations

import argparse
import contextlib
import sys

from visual_tracker.cli.eval.plan import plan_jobs
from visual_tracker.cli.main import FAILED, VERSION
from visual_tracker.cli.progress import progress_bar
from visual_tracker.evaluation.parameter_files import read_config
from visual_tracker.evaluation.report.tables import print_tables, tables
from visual_tracker.evaluation.scheduling import available_cores, run_jobs
from visual_tracker.evaluation.summary import Outcome, as_csv, as_json, summarise
from visual_tracker.evaluation.truth import saved_boxes
from visual_tracker.outputs import atomic_output, refuse_overwriting


def evaluate(arguments: argparse.Namespace) -> int:
    config = read_config(arguments.config)
    jobs = plan_jobs(arguments, config)
    files = {"json": arguments.json, "csv": arguments.csv, "page": arguments.report and arguments.report / "index.html"}
    box_files = {
        (job.name, choice.label): saved_boxes.path_for(arguments.save_boxes, choice.label, job.name)
        for job in (jobs if arguments.save_boxes else ())
        for choice in job.choices
    }
    inputs = [*(place for _, place in jobs[0].saved), *(path for job in jobs for path in job.recording.files)]
    inputs += [file for job in jobs if job.detector and (file := job.detector.file_for(job.recording.source))]
    refuse_overwriting([*files.values(), *box_files.values()], [*arguments.config, arguments.attributes, *inputs])

    with contextlib.ExitStack() as stack:
        # Opened first, so that a place that cannot be written is found before the work and not after it.
        drafts = {kind: stack.enter_context(atomic_output(path)) for kind, path in files.items() if path}
        with progress_bar("Scoring") as advance:
            outcomes = run_jobs(jobs, arguments.jobs or available_cores(), arguments.scheduler, advance)
        choices = jobs[0].choices
        settings = {choice.label: choice.all_settings() for choice in choices}
        summary = summarise(outcomes, arguments.protocol)
        summary.update(version=VERSION, settings=settings)
        if detector := jobs[0].detector:
            summary["detections"] = {"from": detector.place, "rate": detector.rate, "delay": detector.delay}
        if not summary["trackers"]:
            _print_remarks(outcomes)
            raise ValueError("no sequence could be scored")
        for kind, draft in drafts.items():
            if kind == "page":
                from visual_tracker.evaluation.report.page import render_report  # Matplotlib is slow to import.

                text = render_report(summary, outcomes, choices)
            else:
                text = as_json(summary) if kind == "json" else as_csv(summary)
            draft.write_text(text, "utf-8", errors="replace")

    runs = {outcome.name: outcome.runs for outcome in outcomes}
    for (sequence, label), path in box_files.items():
        for run in runs[sequence].get(label, ()):
            with atomic_output(path) as draft:
                saved_boxes.write_trace(draft, run.trace)
    print_tables(tables(summary))  # Last, so that a pipe which closes costs no result.
    print(*summary["verdict"]["text"], sep="\n", flush=True)
    _print_remarks(outcomes)
    if summary["problems"]:
        print(f"visual-tracker: {len(summary['problems'])} of {len(jobs)} sequences had problems", file=sys.stderr)
    return FAILED if summary["problems"] else 0


def _print_remarks(outcomes: list[Outcome]) -> None:
    for outcome in outcomes:
        for remark in filter(None, (*outcome.notes, outcome.problem)):
            print(f"{outcome.name}: {remark}", file=sys.stderr)
