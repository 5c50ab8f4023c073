"""Records from JSON Lines, JSON, Parquet and data frames."""

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from wordrift.corpus import limits
from wordrift.corpus.files import BLOCK, CorpusFile
from wordrift.corpus.formats.tabular.columns import NO_TEXT, SURE_TEXT, Record, text_rank
from wordrift.corpus.formats.tabular.records import Placed
from wordrift.corpus.model import Skip, Skipped
from wordrift.corpus.options import ReadOptions
from wordrift.errors import CorpusError

_decode = json.JSONDecoder(strict=False).raw_decode
_BETWEEN_VALUES = re.compile(r"[\s,\[\]]*")
_BATCH_BYTES = 2_000_000


def flat(record: Mapping[Any, Any], source: str) -> Record:
    """{"meta": {"year": 1905}} has the column meta.year."""
    kinds = set(map(type, record.values()))
    return record if dict not in kinds and list not in kinds else dict(_leaves(record, "", source, 1))


def _leaves(record: Mapping[Any, Any], prefix: str, source: str, depth: int) -> Iterator[tuple[str, object]]:
    for name, value in record.items():
        if isinstance(value, dict) and depth < limits.NESTING:
            yield from _leaves(value, f"{prefix}{name}.", source, depth + 1)
        else:
            _check_depth(value, source, depth)
            yield f"{prefix}{name}", value


def _check_depth(value: object, source: str, depth: int) -> None:
    if isinstance(value, dict | list):
        if depth >= limits.NESTING:
            raise limits.too_deep(source)
        for item in value.values() if isinstance(value, dict) else value:
            _check_depth(item, source, depth + 1)


def json_lines(file: CorpusFile, skip: Skip) -> Iterator[Placed]:
    for number, padded in enumerate(file.lines(), 1):
        line = padded.strip().lstrip("\ufeff")  # files that were joined keep their byte-order marks
        if not line:
            continue
        source = f"{file.label}, line {number}"
        try:
            value, end = _decode(line)
        except RecursionError:
            raise limits.too_deep(source) from None
        except ValueError as error:
            skip(Skipped(source, f"it is not JSON ({getattr(error, 'msg', error)})"))
            continue
        if isinstance(value, dict) and line[end:] in ("", ","):
            yield source, flat(value, source)
        else:
            skip(Skipped(source, "it is not one JSON object"))


def json_values(file: CorpusFile, options: ReadOptions, skip: Skip) -> Iterator[Placed]:
    """The objects of an array, read one at a time, or those that a single object wraps."""
    wrapped = file.head.lstrip().startswith("{")
    for source, value in _values(file):
        if not isinstance(value, dict):
            skip(Skipped(source, "it is not a JSON object"))
        elif wrapped and (inner := _unwrapped(value, options)):
            for number, record in enumerate(inner, 1):
                yield f"{source}, record {number}", flat(record, source)
        else:
            yield source, flat(value, source)


def _unwrapped(value: dict[str, Any], options: ReadOptions) -> list[dict[str, Any]]:
    """From {"documents": [...]}, from objects by id, or from columns as pandas writes them."""
    members = list(value.values())
    if members and all(isinstance(member, dict) for member in members):
        if all(member.keys() == members[0].keys() for member in members) and all(map(str.isdigit, members[0])):
            return [{name: column[row] for name, column in value.items()} for row in members[0]]
        if len(set().union(*members)) == sum(map(len, members)) and len(members) > 1:
            return []  # no key is shared, so these are the parts of one document
        return [member if "id" in member else {"id": name, **member} for name, member in value.items()]
    lists = [member for member in members if _is_list_of_objects(member)]
    if len(lists) != 1:
        return []
    # A document with a text of its own may list its authors or its comments.
    (inner,) = lists
    outer_rank = text_rank((name for name, member in value.items() if member is not inner), options)
    has_own_text = outer_rank < NO_TEXT and outer_rank <= max(SURE_TEXT, text_rank(inner[0], options))
    return [] if has_own_text else inner


def _is_list_of_objects(value: object) -> bool:
    return isinstance(value, list) and bool(value) and all(isinstance(item, dict) for item in value)


def _values(file: CorpusFile) -> Iterator[tuple[str, object]]:
    buffer, position, line, depth = "", 0, 1, 0
    with file.text() as stream:
        while True:
            between = _BETWEEN_VALUES.match(buffer, position)
            assert between
            line += between[0].count("\n")
            depth += between[0].count("[") - between[0].count("]")
            position, source = between.end(), f"{file.label}, line {line}"
            if depth > limits.NESTING:
                raise limits.too_deep(source)
            try:
                value, end = _decode(buffer, position)
            except RecursionError:
                raise limits.too_deep(source) from None
            except ValueError as error:
                pending, problem = len(buffer) - position, getattr(error, "msg", str(error))
                if pending > limits.RECORD_CHARACTERS:
                    raise limits.too_long(source) from None
                cut_short = problem.startswith("Unterminated") or len(buffer) - getattr(error, "pos", 0) < 16
                if cut_short and (more := stream.read(max(BLOCK, pending))):
                    buffer, position = buffer[position:] + more, 0
                    continue
                if not pending and not depth:
                    return
                raise CorpusError(
                    f"{source}: it is not valid JSON ({problem if pending else 'it ends early'})."
                ) from None
            yield source, value
            line += buffer.count("\n", position, end)
            position = end


def parquet_records(file: CorpusFile) -> Iterator[Placed]:
    import pyarrow
    from pyarrow.parquet import ParquetFile

    try:
        with file.seekable() as stream, ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False) as table:
            size = sum(table.metadata.row_group(group).total_byte_size for group in range(table.num_row_groups))
            limits.check_ratio(file.label, file.path.stat().st_size, size)
            rows = max(1, min(1024, _BATCH_BYTES * table.metadata.num_rows // max(size, 1)))
            batches = table.iter_batches(rows, use_threads=False)
            records = (record for batch in batches for record in batch.to_pylist())
            for number, record in enumerate(records, 1):
                source = f"{file.label}, row {number}"
                yield source, flat(record, source)
    except pyarrow.ArrowException as error:
        raise CorpusError(f"{file.label} cannot be read as Parquet: {' '.join(str(error).split())}") from None


def frame_records(frame: Any) -> Iterator[Placed]:
    """From a pandas or polars frame. A pandas index counts as a column if it has a name or holds dates."""
    if hasattr(frame, "iter_rows"):
        rows = frame.iter_rows()
    else:
        if frame.index.name is None and frame.index.dtype.kind == "M" and "date" not in frame.columns:
            frame = frame.rename_axis("date")
        if all(name is not None and name not in frame.columns for name in frame.index.names):
            frame = frame.reset_index()
        rows = frame.itertuples(index=False, name=None)
    names = [str(name) for name in frame.columns]
    for number, row in enumerate(rows, 1):
        yield f"row {number}", flat(dict(zip(names, row, strict=True)), f"row {number}")
