"""Word, Excel and PowerPoint files, old and new, and OpenDocument."""
