"""An owner's routes, for a command to call in its own process while no server is running."""

import atexit

from fastapi import FastAPI

from citewise.server.problems import explain_errors
from citewise.server.routes import documents, owner
from citewise.server.shared import library

app = FastAPI()
explain_errors(app, is_private=True)
app.include_router(owner.router)
app.include_router(documents.router)
library.take_turns()
atexit.register(library.close)
