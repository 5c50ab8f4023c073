"""The one route that changes the index itself, and not the edits beside it."""

from typing import Annotated

from fastapi import APIRouter, HTTPException
from pydantic import BaseModel, ConfigDict, Field

from wordrift.building import annotate
from wordrift.index import Index
from wordrift.indexer.annotating import Annotation
from wordrift.web.routes import PROBLEMS


class Annotate(BaseModel):
    model_config = ConfigDict(extra="forbid")
    rows: Annotated[list[dict[str, str | int]], Field(min_length=1, description="The table, an object for each row.")]
    by: Annotated[str | None, Field(description="The column that finds the documents.")] = None


def annotating(index: Index, *, is_shared: bool) -> APIRouter:
    router = APIRouter(responses=PROBLEMS)

    @router.post("/api/annotate", name="annotate", operation_id="annotate", tags=["edits"])
    def run(asked: Annotate) -> Annotation:
        """Add or correct the documents' metadata."""
        if is_shared:
            raise HTTPException(403, "This cannot be undone, so a shared service refuses it. Use `wordrift annotate`.")
        return annotate(index.path, asked.rows, by=asked.by)

    return router
