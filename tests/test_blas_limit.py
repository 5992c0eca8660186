"""BLAS runs on one thread for as long as any fit does, and gets its threads back afterwards."""

from threadpoolctl import threadpool_limits

from lrcore import parallel


def test_the_last_of_overlapping_fits_lifts_the_limit():
    def threads():
        return {each["num_threads"] for each in parallel._blas().select(user_api="blas").info()}

    first, second = parallel.single_threaded_blas(), parallel.single_threaded_blas()
    with threadpool_limits(2, "blas"):
        before = threads()
        first.__enter__()
        assert threads() == {1}
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == {1}
        second.__exit__(None, None, None)
        assert threads() == before != {1}
