"""The strategy with no chat model: queries by rule, and answers in quotations."""
