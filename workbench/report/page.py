"""Filling the report's templates."""

import os
import re
import shlex
import subprocess
from functools import cache

import jinja2
from markupsafe import Markup, escape

from workbench.engine.finding import KIND_TITLES
from workbench.evaluation.readiness import is_for_model
from workbench.history.privacy import PrivateValues
from workbench.history.summaries import worked_out
from workbench.report.account import Account
from workbench.report.modelling import ModellingAccount
from workbench.report.quality import DEFINITIONS
from workbench.report.rules_and_verdicts import MAX_VERDICTS
from workbench.report.subject import ReportInputs
from workbench.report.summaries import SummaryAccount
from workbench.shipped import resource
from workbench.wording import counted, listed, shortened

# The page stays small whatever the job's size; the ledger and the findings file have everything.
MAX_FINDINGS = 100
MAX_STEPS_IN_FULL = 150
MAX_STEPS = 2_000

_UNSEEN = re.compile(
    r"^ +| +$| {2,}|[^\S ]|[\x00-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff]"
)
_SIGNS = {" ": "·", "\t": "→", "\n": "↵"}


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(resource("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "figure": "{:,}".format,
        "moment": lambda time: f"{time.day} {time:%b %Y, %H:%M} UTC",
        "short": shortened,
        "listed": listed,
        "counted": counted,
        "exact": _with_signs,
        "argument": _as_argument,
    }
    return environment


def render_report(subject: ReportInputs) -> str:
    revision = subject.history.current
    results = (worked_out(summary, subject.history.table) for summary in revision.summaries)
    template = _environment().get_template("report.html")
    return template.render(
        account=Account(subject),
        source=subject.source,
        summaries=[SummaryAccount.of(each, subject.shows_values) for each in results],
        modelling=ModellingAccount(subject) if is_for_model(subject.history.table) else None,
        table=subject.history.table,
        output=subject.output,
        parts=subject.parts,
        refreshed=subject.refreshed,
        ledger=subject.ledger,
        skipped=subject.skipped,
        revision=revision,
        has_no_values=not subject.shows_values,
        has_private_columns=isinstance(subject.hidden, PrivateValues),
        hides_values=revision.hides_values,
        definitions=DEFINITIONS,
        kind_titles=KIND_TITLES,
        most_verdicts=MAX_VERDICTS,
        most_findings=MAX_FINDINGS,
        most_steps_in_full=MAX_STEPS_IN_FULL,
        most_steps=MAX_STEPS,
    )


def _as_argument(name: str) -> str:
    """Quote a name for the shell. Windows' command prompt knows no single quotes."""
    return subprocess.list2cmdline([name]) if os.name == "nt" else shlex.quote(name)


def _with_signs(text: str) -> Markup:
    """Render a cell's text with its stray spaces and invisible characters made visible."""

    def signs(unseen: re.Match[str]) -> str:
        drawn = "".join(_SIGNS.get(c, f"U+{ord(c):04X}") for c in unseen[0])
        return f'<span class="unseen">{drawn}</span>'

    return Markup(_UNSEEN.sub(signs, str(escape(shortened(text, 110)))))
