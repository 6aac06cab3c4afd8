"""Writes the zip file or tarball that standard input describes, with Python's own libraries."""

import base64
import csv
import hashlib
import io
import json
import sys
import tarfile
import warnings
import zipfile
from pathlib import Path


def contents(entry):
    return Path(entry["file"]).read_bytes() if "file" in entry else entry.get("text", "").encode()


def record(entries, path, algorithm):
    text = io.StringIO()
    rows = csv.writer(text)
    for entry in entries:
        data = contents(entry)
        digest = base64.urlsafe_b64encode(hashlib.new(algorithm, data).digest()).rstrip(b"=")
        rows.writerow([entry["path"], f"{algorithm}={digest.decode()}", len(data)])
    rows.writerow([path, "", ""])
    return {"path": path, "text": text.getvalue()}


def write_zip(request):
    entries = request["entries"]
    if "record" in request:
        entries.append(record(entries, request["record"], request.get("algorithm", "sha256")))
    warnings.simplefilter("ignore")
    with zipfile.ZipFile(request["output"], "w") as archive:
        for entry in entries:
            info = zipfile.ZipInfo(entry["path"])
            info.external_attr = (0o120777 if "link" in entry else 0o100000 | entry.get("mode", 0o644)) << 16
            archive.writestr(
                info, entry.get("link") or contents(entry), request.get("method", zipfile.ZIP_DEFLATED)
            )


def write_tar(request):
    with tarfile.open(request["output"], "w:gz", compresslevel=1) as archive:
        for entry in request["entries"]:
            data = contents(entry)
            info = tarfile.TarInfo(entry["path"])
            info.size, info.mode = len(data), entry.get("mode", 0o644)
            info.type = entry.get("type", "2" if "link" in entry else "0").encode()
            info.linkname = entry.get("link", "")
            archive.addfile(info, io.BytesIO(data))


request = json.load(sys.stdin)
(write_tar if request["output"].endswith("gz") else write_zip)(request)
