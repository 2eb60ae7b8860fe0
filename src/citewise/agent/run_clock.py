"""When a run was asked for. LangGraph's servers give runs ids that begin with the time."""

import time
import uuid

from langchain_core.runnables import RunnableConfig


def now_ms() -> int:
    return time.time_ns() // 10**6


def requested_at_ms(config: RunnableConfig) -> int | None:
    """None for a run whose id is not a version 7 UUID."""
    named = config.get("configurable", {}).get("run_id") or config.get("metadata", {}).get("run_id")
    try:
        run_id = uuid.UUID(str(named))
    except ValueError:
        return None
    return run_id.int >> 80 if run_id.version == 7 else None
