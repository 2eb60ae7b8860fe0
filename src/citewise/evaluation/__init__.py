"""Score a library against labelled questions."""
