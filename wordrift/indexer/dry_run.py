"""What `--dry-run` reports."""

from dataclasses import dataclass
from typing import Any

from wordrift.indexer.plan import Plan
from wordrift.query.audit import Info
from wordrift.query.results import Result


@dataclass
class DryRun(Result):
    plan: Plan
    info: Info

    def rows(self) -> list[dict[str, Any]]:
        return self.info.rows()
