"""PDF: liteparse's layout blocks, corrected from the positions of words and lines."""
