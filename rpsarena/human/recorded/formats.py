"""Recognise unsupported file formats, so that the error can name them."""

import re

from rpsarena.core.errors import InputError

SIGNATURE_BYTES = 512
SIGNATURES = {
    rb"\$FL[23]": "an SPSS file",
    rb".{40}ASCII SPSS PORT": "an SPSS portable file",
    rb"<stata_dta>|[\x66-\x73][\x01\x02]\x01\0": "a Stata file",
    rb"RD[ABX][23]\n|X\n\0\0\0[\x02\x03]": "an R data file (RData or RDS)",
    rb"\0{12}\xc2\xea\x81\x60|HEADER RECORD\*{7}LIB": "a SAS file",
    rb"MATLAB \d\.\d MAT-file": "a MATLAB file",
    rb"PAR1[\0-\x08\x15]": "a Parquet file",
    rb"ARROW1\0|FEA1\0": "an Arrow (Feather) file",
    rb"\x89HDF": "an HDF5 file",
    rb"\x93NUMPY": "a NumPy file",
    rb"\x80[\x02-\x05]": "a Python pickle",
    rb"SQLite format 3\0": "an SQLite database",
    rb"\xd0\xcf\x11\xe0": "an Excel 97-2003 (.xls) or password-protected Office file",
    rb"PK\x03\x04.{26}mimetypeapplication/vnd\.oasis": "an OpenDocument file",
    rb"%PDF-": "a PDF file",
    rb"7z\xbc\xaf": "a 7-Zip archive",
    rb"Rar!\x1a": "a RAR archive",
    rb".{257}ustar[\0 ]": "a tar archive",
    rb'(\xef\xbb\xbf)?\s*((\[\s*)?\{\s*"[^"]*"\s*:|\[\s*\[\s*["\d])': "a JSON file",
    rb"(\xef\xbb\xbf)?\s*<(\?xml|(?i:!doctype html|html|table))": "an XML or HTML file",
}
# Formats whose signature is only that of their compression, or that have none.
BINARY_SUFFIXES = {
    **dict.fromkeys((".rdata", ".rda", ".rds"), "an R data file (RData or RDS)"),
    ".mat": "a MATLAB file",
    ".npz": "a NumPy file",
    ".ods": "an OpenDocument file",
    ".numbers": "an Apple Numbers file",
    ".xlsb": "an Excel binary workbook",
    ".xlsm": "an Excel macro-enabled workbook",
    ".docx": "a Word document",
    ".omv": "a jamovi file",
    ".jasp": "a JASP file",
    ".tgz": "a tar archive",
}


def validate_format(location: object, suffix: str, head: bytes) -> None:
    """Raise InputError if a file with `suffix` that starts with `head` is unsupported.

    The suffix alone is no evidence: some programs write text to an .xls or .mat file.
    """
    names = [name for pattern, name in SIGNATURES.items() if re.match(pattern, head, re.DOTALL)]
    if b"\0" in head and suffix in BINARY_SUFFIXES:
        names.append(BINARY_SUFFIXES[suffix])
    if names:
        advice = "Extract it" if names[0].endswith("archive") else "Export it as CSV or xlsx"
        raise InputError(f"{location}: it is {names[0]}, which is not supported. {advice}.")
    if head.startswith(b"\x1f\x8b"):
        raise InputError(f"{location}: it is a gzip file, so its name must end in .gz.")
    if head.startswith(b"PK\x03\x04") and suffix != ".xlsx":
        raise InputError(
            f"{location}: it is a ZIP archive or an xlsx workbook. Give it as a file of its own "
            "that ends in .zip or .xlsx."
        )
