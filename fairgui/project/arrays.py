"""Arrays inside JSON. Their numbers go to a Parquet file for each type."""

import hashlib
import io
import math
from collections import defaultdict
from collections.abc import Callable
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

_TYPES = ("bool", "int8", "int32", "int64", "float32", "float64")


def parquet_bytes(table: pa.Table) -> bytes:
    output = io.BytesIO()
    pq.write_table(table, output, compression="zstd")
    return output.getvalue()


def packed(value: object, name: str) -> dict[str, bytes]:
    """The files that hold a value, by their names."""
    parts: defaultdict[str, list[np.ndarray]] = defaultdict(list)
    lengths: defaultdict[str, int] = defaultdict(int)
    starts: dict[tuple[str, bytes], int] = {}

    def pointer(array: Any) -> Any:
        if isinstance(array, np.generic):
            return array.item()
        kind = array.dtype.name if array.dtype.name in _TYPES else "int64"
        flat = np.ascontiguousarray(array, dtype=kind).ravel()
        if (key := (kind, hashlib.sha1(flat.data, usedforsecurity=False).digest())) not in starts:
            starts[key] = lengths[kind]
            parts[kind].append(flat)
            lengths[kind] += len(flat)
        return {"array": kind, "start": starts[key], "shape": array.shape}

    files = {f"{name}.json": msgspec.json.encode(value, enc_hook=pointer)}
    for kind, arrays in parts.items():
        files[f"{name}/{kind}.parquet"] = parquet_bytes(pa.table({"value": np.concatenate(arrays)}))
    return files


def unpacked[Shape](read: Callable[[str], bytes], name: str, shape: type[Shape]) -> Shape:
    columns: dict[str, np.ndarray] = {}

    def array(_: type, pointer: dict[str, Any]) -> np.ndarray:
        if (kind := pointer["array"]) not in columns:
            file = pq.ParquetFile(pa.BufferReader(read(f"{name}/{kind}.parquet")))
            columns[kind] = np.require(file.read()["value"].to_numpy(), requirements="W")
        start = pointer["start"]
        return columns[kind][start : start + math.prod(pointer["shape"])].reshape(pointer["shape"])

    return msgspec.json.decode(read(f"{name}.json"), type=shape, dec_hook=array)
