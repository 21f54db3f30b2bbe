"""This module words a database's errors without repeating any part of its address."""

import re

from sqlalchemy.engine import URL

from reportgen.config.names import printable
from reportgen.problems import Place, Problem

LONGEST_REASON = 300  # letters
HIDDEN = "…"
# A driver's message about connecting names the server and the user, so only its kind is passed on.
CONNECTION_FAILURES = {
    "login": r"password|authenticat|credential|access denied|role .* does not exist|pg_hba",
    "name": r"database .* does not exist|unknown database",
    "locked": r"\block|different configuration",
    "file": r"not a (valid duckdb )?database",
}
ADDRESS_PARTS = re.compile(r"\w+://\S+|\b(host|hostaddr|user|password|pwd|dbname)\s*=\s*\S+|\b\d+(\.\d+){3}\b", re.I)


def connection_failure(error: Exception, place: Place) -> Problem:
    text = str(getattr(error, "orig", None) or error)
    kind = next((kind for kind, pattern in CONNECTION_FAILURES.items() if re.search(pattern, text, re.I)), None)
    return Problem(f"database_unreachable.{kind}" if kind else "database_unreachable", place)


def query_failure(error: Exception, url: URL, place: Place) -> Problem:
    """Return the problem for a query that failed, with the first line of the database's own reason."""
    if getattr(error, "connection_invalidated", False):
        return Problem("database_connection_lost", place)
    reason = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
    if url.password:
        reason = reason.replace(url.password, HIDDEN)
    options = (value for values in url.normalized_query.values() for value in values)
    for part in filter(None, (url.host, url.username, url.database, *options)):
        reason = re.sub(rf"(?<!\w){re.escape(part)}(?!\w)", HIDDEN, reason)
    reason = printable(ADDRESS_PARTS.sub(HIDDEN, reason))
    return Problem("database_query_failed", place, reason=reason[:LONGEST_REASON].rstrip("."))
