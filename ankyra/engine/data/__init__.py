"""Data in and out, in bulk. Heavy libraries are imported only by the calls that need them."""

from ankyra.engine.data.batch import Batch
from ankyra.engine.data.loading import encode_file, encode_rows

__all__ = ["Batch", "encode_file", "encode_rows"]
