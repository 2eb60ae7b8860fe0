"""From a question to evidence: candidates, their grades, and the sections around them."""
