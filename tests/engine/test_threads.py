from concurrent.futures import ThreadPoolExecutor

import numpy  # noqa: F401  (it brings the BLAS)
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from playground.engine.threads import one_blas_thread


def blas_threads():
    """NumPy's. SciPy brings a BLAS of its own, which no network uses."""
    found = (each for each in threadpool_info() if each["user_api"] == "blas")
    return {each["num_threads"] for each in found if "scipy.libs" not in each["filepath"]}


def limited():
    with one_blas_thread:
        return blas_threads()


@pytest.mark.skipif(not blas_threads(), reason="this BLAS has no thread count to set")
def test_the_limit_holds_whichever_threads_set_one_before():
    with threadpool_limits(2, "blas"), ThreadPoolExecutor(1) as one, ThreadPoolExecutor(1) as two:
        before = blas_threads()
        for job in (
            limited,
            *(lambda pool=pool: pool.submit(limited).result() for pool in (one, two)),
        ):
            assert job() == {1}
            assert blas_threads() == before
