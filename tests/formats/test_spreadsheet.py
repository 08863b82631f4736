import csv

import numpy as np

import playground
from playground.formats import data_export
from playground.formats.spreadsheet import as_csv


def test_text_stays_text_and_numbers_stay_numbers():
    row = ["=1+1", "@x", "-1", "a,b", 0.1 + 0.2, np.float32(0.1), -0.0, np.nan, -3]
    assert as_csv([row]) == "'=1+1,'@x,-1,\"a,b\",0.3,0.1,0,,-3\n"


def test_exported_data_keeps_its_digits_and_runs_no_formula(tmp_path, monkeypatch):
    numbers = ["0.30000000000000004", "-0.0", "7", "", "1200.25", "-0.000123"]
    words = ["=1+1", "@x", '"a,""b"""', "", "-", "é"]
    lines = [
        f"{number},{word},{n % 2}"
        for n, (number, word) in enumerate(zip(numbers, words, strict=True))
    ]
    (path := tmp_path / "table.csv").write_text("\n".join(["=n,word,y", *lines * 3]), "utf-8")
    monkeypatch.setattr(data_export, "PIECE_CELLS", 16)
    data_export.write_csv(playground.load(path).document, path)
    header, *rows = csv.reader(path.read_text("utf-8").splitlines())
    assert header == ["\ufeff'=n", "word", "y", "set"]
    numbers, words, _, sets = zip(*rows, strict=True)
    assert numbers == ("0.3", "0", "7", "", "1200.25", "-0.000123") * 3
    assert words == ("'=1+1", "'@x", 'a,"b"', "", "'-", "é") * 3
    assert "train" in sets
