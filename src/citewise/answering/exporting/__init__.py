"""One answer as a file to hand over, with a note for each marker."""
