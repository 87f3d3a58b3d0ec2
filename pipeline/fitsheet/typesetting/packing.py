"""Packing a PDF's objects once.

pydyf packs each twice, to write it and to work out the file's ID, and at zlib's slowest level.
"""

import zlib
from typing import Any

import pydyf


class _Packed(pydyf.Object):  # type: ignore[misc]
    data, compressible = b"", False  # In place of the properties that work them out.

    def __init__(self, original: Any) -> None:
        super().__init__()
        self.number, self.compressible = original.number, original.compressible
        deflate = isinstance(original, pydyf.Stream) and original.compress
        self.data = (_deflated(original) if deflate else original).data


def _deflated(stream: Any) -> Any:
    whole = pydyf.Stream(stream.stream).data
    content = whole[whole.index(b"\nstream\n") + len(b"\nstream\n") : whole.rindex(b"\nendstream")]
    return pydyf.Stream([zlib.compress(content)], {**stream.extra, "Filter": "/FlateDecode"})


def pack(document: Any, pdf: Any) -> None:
    """A `finisher` for WeasyPrint."""
    pdf.objects[:] = [one if one.free == "f" else _Packed(one) for one in pdf.objects]
