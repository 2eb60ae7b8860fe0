"""`citewise eval`."""

from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from rich.table import Table
from rich.text import Text

from citewise.agent.context import Context
from citewise.answering.markdown import excerpt
from citewise.cli import rendering
from citewise.cli.commands import Asking
from citewise.cli.rendering import out, safe
from citewise.cli.running import DONE, FAILED
from citewise.core.errors import UsageError
from citewise.core.files import check_output, replacing
from citewise.core.progress import Update
from citewise.core.settings import Settings
from citewise.evaluation import experiments
from citewise.evaluation.cases import Case, read_cases
from citewise.evaluation.judge import Judge
from citewise.evaluation.report import SHARES, Comparison, Report
from citewise.evaluation.scoring import Outcome, ask_and_judge

_MEANINGS = {
    "found": "% had the evidence among the passages",
    "correct": "% were answered with an expected answer and source",
    "refused": "% of the unanswerable got “I don't know”",
    "cited": "% of citations name an expected source",
    "llm_calls": "model calls for each question",
    "tokens": "tokens for each question",
    "median_seconds": "seconds, at the median",
    "p95_seconds": "seconds, at the 95th percentile",
}
_FAILURES_SHOWN = 20
_BAR_WIDTH = 14


@dataclass(frozen=True)
class Options:
    save: Path | None
    force: bool
    compare: Path | None
    floors: list[str]
    judge: bool
    langsmith: bool
    as_json: bool


def evaluate(asking: Asking, file: Path, options: Options) -> int:
    cases, floors = read_cases(file), _floors(options.floors)
    earlier = Report.load(options.compare) if options.compare else None
    if options.langsmith:
        experiments.langsmith_access()
    if options.save:
        _check_save(options.save, [file, options.compare, asking.docs], options.force)
    began = datetime.now(UTC)
    context = Context(**asking.context)
    with closing(Judge(Settings())) as judge:
        outcomes = _ask_all(
            asking, cases, judge if options.judge and context.max_llm_calls else None
        )
    report = Report.of(outcomes, context.score_threshold)
    report.judge_tokens = judge.tokens
    if judge.problem:
        rendering.show_warning(
            f"The judge failed, so later answers were marked by their words: {judge.problem}."
        )
    if earlier:
        report.comparison = Comparison.of(*map(len, report.changes_since(earlier)))
    if options.as_json:
        rendering.show_json(report.model_dump())
    else:
        _show(report, earlier)
    if options.save:
        with replacing(options.save) as partial:
            partial.write_text(report.model_dump_json(indent=1), encoding="utf-8")
    if options.langsmith:
        name = experiments.record(report, file.stem, began)
        rendering.show_note(f"Recorded in LangSmith as “{name}”.")
    errors = (outcome.answer for outcome in report.outcomes if outcome.status == "failed")
    problems = [*dict.fromkeys(errors), *report.below(floors)]
    for problem in problems:
        rendering.show_error(problem)
    return FAILED if problems else DONE


def _floors(given: list[str]) -> dict[str, float]:
    floors = {}
    for name, _, value in (each.partition("=") for each in given):
        number = value.removesuffix("%")
        if name not in SHARES or not number.replace(".", "", 1).isdecimal():
            raise UsageError(f"A floor is like correct=80, for one of {', '.join(SHARES)}.")
        if 0 < float(number) < 1 or float(number) > 100:
            raise UsageError(f"A floor is a percentage: give {name}=80, not {name}={value}.")
        floors[name] = float(number)
    return floors


def _ask_all(asking: Asking, cases: list[Case], judge: Judge | None) -> list[Outcome]:
    outcomes = []
    with asking.target.connected() as (client, bars):
        context = asking.prepare(client, patient=True)
        client.search(cases[0].question[:100] + " citewise", 1)  # So no case times the loading.
        if not any(document.passages for document in client.documents()):
            raise UsageError(
                "The library is empty. Add --docs PATH, or run `citewise ingest` first."
            )
        for done, case in enumerate(cases):
            bars(Update("Asking", done, len(cases), "questions"))
            outcomes.append(ask_and_judge(client, case, context, judge))
        bars(Update("Asking", len(cases), len(cases), "questions"))
    return outcomes


def _check_save(file: Path, inputs: list[Path | None], force: bool) -> None:
    if not file.absolute().parent.is_dir():
        raise UsageError(f"Cannot save to {file}: its folder does not exist.")
    is_input = file.exists() and any(p and p.exists() and p.samefile(file) for p in inputs)
    if is_input and not force:
        raise UsageError(f"{file} is an input of this run. Choose another name, or use --force.")
    check_output(file, "saved run", _is_a_run, force)


def _is_a_run(file: Path) -> bool:
    try:
        return bool(Report.load(file))
    except UsageError:
        return False


def _show(report: Report, earlier: Report | None) -> None:
    out.print(f"{report.metrics.asked} questions", style="bold")
    for name, meaning in _MEANINGS.items():
        value, before = getattr(report.metrics, name), earlier and getattr(earlier.metrics, name)
        if value is not None:
            digits = ",.0f" if name == "tokens" else ".3g"
            change = "" if before is None else f"  ({value - before:+{digits}})"
            label = name if name in SHARES else ""
            out.print(f"  {label:<8}{value:>7{digits}} {meaning}{change}", soft_wrap=True)
    if judged := report.metrics.judged:
        out.print(f"The chat model judged {judged} answers, with {report.judge_tokens:,} tokens.")
    _show_trade_off(report)
    _show_outcomes(
        "Failures, by the step that lost each", [o for o in report.outcomes if o.lost_at]
    )
    if earlier:
        fixed, broken = report.changes_since(earlier)
        _show_outcomes("Fixed since the saved run", fixed)
        _show_outcomes("Broken since the saved run", broken)
        if bool(report.metrics.judged) != bool(earlier.metrics.judged):
            rendering.show_warning(
                "A model judged only one of the runs, so their marks differ in kind."
            )
    if compared := report.comparison:
        better = "better" if compared.fixed > compared.broken else "worse"
        verdict = (
            f"This run is {better} by more than noise"
            if compared.is_more_than_noise
            else "That could be noise"
        )
        counts = f"{compared.fixed} fixed and {compared.broken} broken"
        out.print(f"\n{counts}. {verdict} (sign test, p = {compared.p_value:.2g}).", soft_wrap=True)


def _show_trade_off(report: Report) -> None:
    table = Table("threshold", "correct", "wrong", "rightly refused", "", box=None)
    marks = {report.suggested_threshold: "suggested", report.score_threshold: "now"}
    for index, point in enumerate(report.trade_off):
        if index % 2 or point.threshold in marks:
            bars = _bar(point.correct, "green"), f"{point.wrong:3.0f}%", _bar(point.refused, "cyan")
            table.add_row(f"{point.threshold:.2f}", *bars, marks.get(point.threshold, ""))
    if report.trade_off:
        out.print("", table)
    if report.suggested_threshold is None:
        out.print("For a suggested threshold, give 5 answerable and 5 unanswerable questions.")
    else:
        out.print(f"Suggested: --score-threshold {report.suggested_threshold:g}")


def _bar(share: float | None, colour: str) -> Text:
    if share is None:
        return Text("-")
    return Text.assemble(f"{share:3.0f}% ", ("█" * round(share / 100 * _BAR_WIDTH), colour))


def _show_outcomes(title: str, outcomes: list[Outcome]) -> None:
    if outcomes:
        out.print(f"\n{title}", style="bold")
    for outcome in outcomes[:_FAILURES_SHOWN]:
        wanted = "no answer" if outcome.case.unanswerable else " | ".join(outcome.case.answers)
        given = excerpt(outcome.answer) if outcome.status != "unknown" else "I don't know."
        detail = f"Wanted {wanted or 'an answer'}; scored {outcome.score:.2f}: {given}"
        label = Text(
            f"  {outcome.lost_at or 'passed':<9}", "yellow" if outcome.lost_at else "green"
        )
        rendering.show_beside(out, label, safe(outcome.case.question), safe(detail, "dim"))
    if len(outcomes) > _FAILURES_SHOWN:
        out.print(f"  and {len(outcomes) - _FAILURES_SHOWN} more, which --json and --save list")
