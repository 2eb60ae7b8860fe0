"""The fixed loop: retrieve, grade, rewrite and generate. It needs no chat model."""
