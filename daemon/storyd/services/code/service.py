"""The code service. All that it knows is in queries, which are imported at the first question."""

from storyd.services.service import Service


class CodeService(Service):
    id = "code"
