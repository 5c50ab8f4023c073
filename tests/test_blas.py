import numpy  # noqa: F401  (it loads the library in question)

from wordrift.compute import blas


def test_limits_that_overlap_leave_the_setting_as_it_was():
    def threads():
        return [library["num_threads"] for library in blas._controller().info()]

    with blas._controller().limit(limits=2):
        before, first, second = threads(), blas.one_blas_thread(), blas.one_blas_thread()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert set(threads()) <= {1}
        second.__exit__(None, None, None)
        assert threads() == before
