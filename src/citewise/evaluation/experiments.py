"""Record a finished run in LangSmith, as an experiment on a data set of its questions."""

import hashlib
import uuid
from datetime import UTC, datetime, timedelta
from typing import Any

import httpx

from citewise.core.errors import CitewiseError, UsageError
from citewise.core.network import failure_of, http_client
from citewise.core.settings import is_web_address, without_secrets
from citewise.evaluation.report import Report
from citewise.evaluation.scoring import Outcome

_NAMESPACE = uuid.UUID("6f1d2a9c-51f7-4d0b-8a52-6576616c7561")
_TIMEOUT_SECONDS = 120


def langsmith_access() -> tuple[str, dict[str, str]]:
    """Its address and the headers for it."""
    from langsmith import utils  # It knows the older names too, such as LANGCHAIN_ENDPOINT.

    url, key = utils.get_api_url(None), utils.get_api_key(None)
    if not (key and key.isascii() and key.isprintable() and is_web_address(url)):
        raise UsageError("Set LANGSMITH_API_KEY, and check LANGSMITH_ENDPOINT if you set that.")
    workspace = utils.get_workspace_id(None)
    return url, {"x-api-key": key} | ({"x-tenant-id": workspace} if workspace else {})


def record(report: Report, name: str, began: datetime) -> str:
    """Returns the experiment's name. Runs on the same questions share a data set."""
    url, headers = langsmith_access()
    questions = "".join(outcome.case.model_dump_json() for outcome in report.outcomes)
    digest = hashlib.sha256(questions.encode("utf-8")).hexdigest()[:8]
    dataset, experiment = (
        uuid.uuid5(_NAMESPACE, name + digest),
        f"citewise {began:%Y-%m-%d %H:%M:%S}",
    )
    rows, clock = [], began
    for number, outcome in enumerate(report.outcomes):
        rows.append(_row(uuid.uuid5(dataset, str(number)), outcome, clock))
        clock += timedelta(seconds=outcome.seconds)
    body = {
        "experiment_name": experiment,
        "dataset_id": str(dataset),
        "dataset_name": f"{name} {digest}",
        "experiment_start_time": began.isoformat(),
        "experiment_end_time": max(clock, datetime.now(UTC)).isoformat(),
        "experiment_metadata": {"score_threshold": report.score_threshold},
        "summary_experiment_scores": _scores(report.metrics.model_dump()),
        "results": rows,
    }
    try:
        route = f"{url.removesuffix('/api/v1')}/api/v1/datasets/upload-experiment"
        with http_client(timeout=_TIMEOUT_SECONDS) as client:
            client.post(route, json=body, headers=headers).raise_for_status()
    except httpx.HTTPError as error:
        status = isinstance(error, httpx.HTTPStatusError) and error.response.status_code
        raise CitewiseError(
            f"{without_secrets(url)} did not record the run ({status or failure_of(error)}). "
            "Check LANGSMITH_API_KEY and LANGSMITH_ENDPOINT."
        ) from None
    return experiment


def _row(row_id: uuid.UUID, outcome: Outcome, began: datetime) -> dict[str, Any]:
    return {
        "row_id": str(row_id),
        "inputs": outcome.case.model_dump(include={"question", "history"}),
        "expected_outputs": outcome.case.model_dump(include={"answers", "sources", "unanswerable"}),
        "actual_outputs": outcome.model_dump(include={"status", "answer", "lost_at", "run_id"}),
        "evaluation_scores": _scores(outcome.model_dump(include={"found", "correct", "refused"})),
        "start_time": began.isoformat(),
        "end_time": (began + timedelta(seconds=outcome.seconds)).isoformat(),
    }


def _scores(marks: dict[str, Any]) -> list[dict[str, Any]]:
    return [{"key": key, "score": float(mark)} for key, mark in marks.items() if mark is not None]
