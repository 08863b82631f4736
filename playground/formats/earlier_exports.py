"""Telling an earlier export, which the next one may replace, from a user's own work.

Each export leaves a receipt with its fingerprint, so one that was edited since counts as the
user's. A file without a receipt, from release 0.1 or another computer, is judged by its looks.
"""

import hashlib
import math
import os
import re
import struct
from contextlib import suppress
from pathlib import Path

import numpy as np

from playground.formats.atomic import fingerprint
from playground.formats.spreadsheet import DIGITS

RECEIPTS = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache", "nn-playground", "exports")
GLANCE = 2**20  # bytes from each end of a file

_HEADINGS = (
    r"name,kind,shape,parameters", r"epoch,train loss,tuning loss,test loss,train accuracy,.*",
    r"epoch,example,.*,loss,.*", r"quantity,formula,numbers,value", r"sum,output,derivative",
    r"part,.*,loss,true loss,epoch or step", r"example,set,(class|target),.*", r",(Now|Row 1)\b.*",
    r"Input,.*,Code,Its output", r'true class,"?read as .*', r"layer,gradient,units,dead,saturated",
    r"unit,.*,bias", r".*,Target,Right\?", r'[^,]*,"accuracy, (no )?dropout.*', r"row,column,x1.*",
    r"(layer,filter,channel|unit,channel or source),row,column,weight", r"direction,output,target",
    r"(layer,map or unit|colour),row,column,output", r"class,(probability|output)",
    r"x,y,width,height,hits,mean output",
)  # fmt: skip
_TITLES = (
    "Network|Your turn|Drive|Find faces|Photo|Dream|Style|Draw|Boundary|Prototypes|Detectors|"
    "Sliding|Hidden|Surface|Maps|Filters|Truth table|Steps|Data|Curves|Table|Confusion|Damage|"
    "Matrix|Activation|Compare|Gradients"
)
# How each kind of file begins, without its zero bytes. New kinds need only their receipts.
_BEGINNINGS = {
    ".onnx": r"\x08.\x12\rnn-playground",
    ".py": r'"""A network from the neural network playground, with its weights, data and training',
    ".npz": r"(?s)PK.*(x_tuning\.npyPK.*y_tuning\.npy|Written for a PyTorch script\Z)",
    ".svg": rf'<\?xml .*\n<svg .*\n viewBox.*\n .*version="1.1">\n<title>({_TITLES})</title>',
    ".pdf": rf"(?s)%PDF.{{,40}}/Title \(..({_TITLES})\)\n/Creator \(\).{{,30}}/Producer \(..Qt ",
    ".gif": r"(?s)GIF89a.{,800}NETSCAPE2\.0\x03\x01!\xf9\x04F,.*!\xf9\x04.?\xd2.?,",  # 0.7 s, 2.1 s
    ".csv": rf"(\xef\xbb\xbf)?({'|'.join(_HEADINGS)})(?<!\r)\n",
}


def is_earlier_export(path: Path) -> bool:
    with suppress(OSError, RuntimeError):
        return _receipt(path).read_text() == fingerprint(path)
    with suppress(OSError, ValueError, struct.error):
        return _looks_exported(path)
    return False


def note_export(path: Path) -> None:
    with suppress(OSError, RuntimeError):  # no home folder, or a read-only one
        _receipt(path).parent.mkdir(parents=True, exist_ok=True)
        _receipt(path).write_text(fingerprint(path))


def _receipt(path: Path) -> Path:
    return RECEIPTS.expanduser() / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()


def _looks_exported(path: Path) -> bool:
    with path.open("rb") as file:
        ends = file.read(GLANCE)
        file.seek(max(len(ends), path.stat().st_size - GLANCE))
        ends += file.read()
    suffix, text = path.suffix.lower(), ends.replace(b"\0", b"").decode("latin-1")
    if suffix == ".png":
        return _is_view_picture(ends)
    if suffix in _BEGINNINGS and re.match(_BEGINNINGS[suffix], text):
        return True
    return suffix == ".csv" and (_is_data_table(text) or _is_boundary_table(text))


def _is_view_picture(png: bytes) -> bool:
    """Written by Qt, in the size of one of the four panes."""
    width, height = struct.unpack(">II", png[16:24])
    by_qt = png[24:26] == b"\x08\x02" and png[37:41] == b"pHYs" and png[54:62] == b"\0\0 \0IDAT"
    network, curves = (width, height) == (1920, 1200), width == 1440 and 920 <= height <= 960
    main, below = 1340 <= width <= 1360 and height <= 1240, height in (784, 840)
    return by_qt and (network or curves or main or below)


def _is_data_table(text: str) -> bool:
    """Other programs add a column of train and test too, but do not call a set “tuning”."""
    heading, *rows, _ = text.split("\n")
    sets = {row.rpartition(",")[2] for row in rows}
    ours = sets == {"train"} or {"tuning"} <= sets <= {"train", "tuning", "test"}
    return ours and heading.startswith("\xef\xbb\xbf") and heading.endswith(",set")


def _is_boundary_table(text: str) -> bool:
    """A square number of rows, whose first column goes in even steps from an unround number."""
    cells = [row.partition(",")[0] for row in text.splitlines()[1:]]
    side = math.isqrt(len(cells))
    if side < 8 or side**2 != len(cells) or len(cells[0].partition(".")[2]) < 4 or "\r" in text:
        return False
    steps = np.diff([float(cell) for cell in cells[:side]])
    rounded = all(cell == f"{float(cell):.{DIGITS}g}" for cell in cells)
    return rounded and steps[0] > 0 and np.allclose(steps, steps[0])
