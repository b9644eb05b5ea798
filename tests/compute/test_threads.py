import gc
import weakref
from contextlib import suppress

import numpy as np
import pytest

from workbench.compute.threads import side_by_side
from workbench.errors import CancelledError


@pytest.mark.parametrize("threads", [1, 2])
def test_results_come_in_the_order_of_the_calls(threads):
    assert list(side_by_side(pow, [(2, n) for n in range(5)], threads)) == [1, 2, 4, 8, 16]


def test_cancelled_work_frees_its_arrays_without_the_collector():
    made = []

    def work():
        array = np.zeros(9)
        made.append(weakref.ref(array))
        raise CancelledError

    gc.disable()
    try:
        with suppress(CancelledError):
            list(side_by_side(work, [(), ()], 2))
        assert {array() is None for array in made} == {True}
    finally:
        gc.enable()
