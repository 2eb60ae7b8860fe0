"""A help desk: its people, restrictions, face, list of questions and approved answers."""
