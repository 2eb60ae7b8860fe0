"""What the server has one of. It lives apart because a graph's file is imported twice."""

import secrets

from citewise.library.library import Library
from citewise.platform import unasked_tracing

unasked_tracing.undo()
library = Library()
keys = library.people.keys  # A mistake in them stops the server here.
local_key = secrets.token_urlsafe(32)  # Only the account that owns the data folder can read it.
