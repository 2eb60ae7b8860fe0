"""Terms, sentences, names and language, for Chinese and English."""
