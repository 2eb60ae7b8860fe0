"""Check a written sentence against a source, in code: yes, no or doubtful."""
