"""What the server has one of. It lives apart because a graph's file is imported twice."""

from citewise.core.access import Keys
from citewise.library.library import Library
from citewise.platform import unasked_tracing

unasked_tracing.undo()
library = Library()
keys = Keys(library.settings)
