"""English and Chinese: terms, sentences, quantities, dates and questions."""
