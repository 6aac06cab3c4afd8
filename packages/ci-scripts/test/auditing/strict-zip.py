"""Checks each member's data, and that the local headers alone describe the file, as PyPI requires."""

import struct
import sys
import zipfile

SIZES_FOLLOW_DATA = 8

with zipfile.ZipFile(sys.argv[1]) as archive, open(sys.argv[1], "rb") as raw:
    assert archive.testzip() is None
    assert archive.comment == b""
    for member in archive.infolist():
        assert raw.tell() == member.header_offset
        flags, crc, packed, size, name_length, extra_length = struct.unpack("<6xH6xLLLHH", raw.read(30))
        assert raw.read(name_length).decode() == member.filename
        if extra_length:
            size, packed = struct.unpack("<4xQQ", raw.read(extra_length))
        assert not flags & SIZES_FOLLOW_DATA
        assert (crc, packed, size) == (member.CRC, member.compress_size, member.file_size)
        raw.seek(packed, 1)
    assert raw.read(4) == b"PK\x01\x02"
    print(len(archive.infolist()))
