"""Commands and terminal rendering. Heavy imports wait until a command runs."""
