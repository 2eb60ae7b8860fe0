"""A tool of your own. Switch it on with CITEWISE_TOOLS=examples/tools.py:days_between."""

from datetime import date

from langchain_core.tools import tool


@tool
def days_between(start: date, end: date) -> str:
    """Count the days from one date to another. Dates are written as 2026-01-31."""
    return f"There are {(end - start).days} days from {start} to {end}."
