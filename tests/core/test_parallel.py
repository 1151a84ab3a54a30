import threading

import pytest

from doublecross.core.parallel import in_parallel, sharing_among


def test_jobs_run_on_two_threads_and_keep_their_order():
    def meet(number):
        both.wait(30)
        return number

    both = threading.Barrier(2)
    with sharing_among(2):
        assert in_parallel(meet, [[k] for k in range(4)]) == [0, 1, 2, 3]
        with pytest.raises(IndexError):
            in_parallel([0].__getitem__, [[0], [1]])
