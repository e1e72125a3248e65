"""Answers about the whole repository that outlive the daemon. One that still holds loads none of the readers."""

from storyd.toolsets.declare import Outcome
from storyd.workspace.snapshot import Snapshot, saved_query


@saved_query
def audit_outcome(snapshot: Snapshot) -> Outcome:
    from storyd.toolsets.code.audit import fresh_audit

    return fresh_audit(snapshot)
