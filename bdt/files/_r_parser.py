"""Extend rdata's parser to the rest of R's format, as the manual "R Internals" gives it.

It also refuses a file that is cut short, and leaves a compact sequence such as 1:1e9 unexpanded.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from rdata.parser import RObject, RObjectInfo, RObjectType
from rdata.parser._ascii import ParserASCII
from rdata.parser._binary import ParserBinary
from rdata.parser._xdr import ParserXDR

_Parser = Any if TYPE_CHECKING else object

_HAS_ATTRIBUTES, _HAS_TAG = 1 << 9, 1 << 10
_BASE_NAMESPACE, _UNBOUND = 250, 252
_BYTE_CODE, _SHARED_CELL, _SHARED_CELL_AGAIN = 21, 244, 243
_CELLS, _CELLS_WITH_ATTRIBUTES = (2, 6), (239, 240)
_NAMED_ENVIRONMENTS = (247, 248)  # one that a refhook named, and a package's


def parse(content: bytes) -> Any:
    """Return the top node of a serialized value or workspace. Damage raises any kind of error."""
    start = content.index(b"\n") + 1 if content.startswith(b"RD") else 0
    form: Any = {b"X": _Xdr, b"A": _Ascii, b"B": _Native}[content[start : start + 1]]
    body = memoryview(content)[content.index(b"\n", start) + 1 :]
    parser = form(body, expand_altrep=False, altrep_constructor_dict={})
    node = parser.parse_all().object
    parser.check_complete()
    return node


def _node(kind: RObjectType, value: Any = None) -> Any:
    info = RObjectInfo(kind, object=False, attributes=False, tag=False, gp=0, reference=0)
    return RObject(info, value, attributes=None)


class _Complete(_Parser):  # type: ignore[misc, valid-type]
    _unread: int | None = None

    def parse_int(self) -> int:
        number, self._unread = self._unread, None
        return self._next_int() if number is None else number

    def parse_R_object(self, references: Any = None, repeats: Any = None, info_int: Any = None) -> Any:
        """Parse the next object. rdata's `info_int` is for the inside of byte code, which is passed over."""
        references = [] if references is None else references
        flags = self.parse_int()
        kind = flags & 255

        def following() -> Any:
            return self.parse_R_object(references, repeats)

        if kind == RObjectType.LIST.value:
            return self._pairlist(flags, following)
        if kind in (_BASE_NAMESPACE, _UNBOUND):
            return _node(RObjectType.BASEENV)
        if kind in _NAMED_ENVIRONMENTS:
            self.parse_int()
            self._parse_vector_value(references, repeats)
            references.append(_node(RObjectType.ENV))
            return references[-1]
        if kind == RObjectType.RAW.value:
            node = _node(RObjectType.RAW, self._raw(self.parse_int()))
        elif kind == RObjectType.STR.value:
            node = _node(RObjectType.STR, [self._char() for _ in range(self.parse_int())])
        elif kind == _BYTE_CODE:
            self.parse_int()
            self._pass_byte_code(following)
            node = _node(RObjectType.BCODE)
        elif kind == RObjectType.WEAKREF.value:
            references.append(node := _node(RObjectType.WEAKREF))
        else:
            self._unread = flags
            return super().parse_R_object(references, repeats)
        node.attributes = following() if flags & _HAS_ATTRIBUTES else None
        return node

    def _pairlist(self, flags: int, following: Callable[[], Any]) -> Any:
        """Parse a pairlist by a loop, since a workspace may have more variables than Python has frames."""
        cells = []
        while flags & 255 == RObjectType.LIST.value:
            cells.append(cell := _node(RObjectType.LIST))
            cell.attributes = following() if flags & _HAS_ATTRIBUTES else None
            cell.tag = following() if flags & _HAS_TAG else None
            cell.value, flags = following(), self.parse_int()
        self._unread = flags
        for cell, rest in zip(cells, [*cells[1:], following()], strict=True):
            cell.value = (cell.value, rest)
        return cells[0]

    def _pass_byte_code(self, following: Callable[[], Any]) -> None:
        """Skip byte code. It means nothing here, but later references count its symbols."""
        following()
        pending = self.parse_int()
        while pending:
            kind, pending = self.parse_int(), pending - 1
            if kind == _SHARED_CELL:
                _, kind = self.parse_int(), self.parse_int()
            if kind == _BYTE_CODE:
                self._pass_byte_code(following)
            elif kind == _SHARED_CELL_AGAIN:
                self.parse_int()
            else:
                following()
                if kind in _CELLS_WITH_ATTRIBUTES:
                    following()
                pending += 2 * (kind in _CELLS + _CELLS_WITH_ATTRIBUTES)  # its head and its tail

    def _char(self) -> str | None:
        is_latin_1, length = self.parse_int() >> 12 & 4, self.parse_int()
        if length < 0:
            return None
        return str(self.parse_string(length).decode("cp1252" if is_latin_1 else "utf-8", "backslashreplace"))


class _Bytes(_Complete):
    byteorder: Any = ">"

    def parse_string(self, length: int) -> bytes:
        if len(content := self.file.read(length)) != length:
            raise EOFError
        return bytes(content)

    def _parse_array_values(self, dtype: Any, length: int) -> Any:
        content = self.parse_string(length * np.dtype(dtype).itemsize)
        return np.frombuffer(content, np.dtype(dtype).newbyteorder(self.byteorder)).astype(dtype)

    def _next_int(self) -> int:
        return int.from_bytes(self.parse_string(4), "big" if self.byteorder == ">" else "little", signed=True)

    def _raw(self, length: int) -> Any:
        return self._parse_array_values(np.uint8, length)


class _Xdr(_Bytes, ParserXDR):
    pass


class _Native(_Bytes, ParserBinary):
    pass


class _Ascii(_Complete, ParserASCII):
    def _readline(self) -> str:
        if not (line := self.file.readline()).endswith("\n"):
            raise EOFError
        return str(line[:-1])

    def _parse_array_values(self, dtype: Any, length: int) -> Any:
        """Parse an array. With ``ascii = NA``, R writes doubles in hexadecimal."""
        if dtype is not np.float64:
            return super()._parse_array_values(dtype, length)
        lines = (self._readline().replace("NA", "nan") for _ in range(length))
        return np.array([float.fromhex(line) if "x" in line else float(line) for line in lines])

    def _next_int(self) -> int:
        return int(self._readline())

    def _raw(self, length: int) -> Any:
        return np.array([int(self._readline(), 16) for _ in range(length)], np.uint8)
