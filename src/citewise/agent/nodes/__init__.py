"""The graph's steps. Each changes the turn's records, and names the step that follows."""
