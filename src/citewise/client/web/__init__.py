"""Documents from web sites. Only the client fetches them, never a server on a caller's word."""
