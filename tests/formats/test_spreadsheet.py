import numpy as np

from playground.formats.spreadsheet import as_csv


def test_text_stays_text_and_numbers_stay_numbers():
    row = ["=1+1", "@x", "-1", "a,b", 0.1 + 0.2, np.float32(0.1), -0.0, np.nan, -3]
    assert as_csv([row]) == "'=1+1,'@x,-1,\"a,b\",0.3,0.1,0,,-3\n"
