"""What the LangGraph server loads, and how `citewise serve` starts it."""
