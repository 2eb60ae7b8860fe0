"""From evidence to an answer: quoting, prompts and checking."""
