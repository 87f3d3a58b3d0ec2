import gc
import subprocess
import sys

import pytest

from fitsheet.tuning import with_room


def test_work_gets_a_large_frame_and_rare_collections():
    stack, young = with_room(lambda: (sys._getframe(1).f_code.co_stacksize, gc.get_threshold()[0]))
    assert (stack > 2**16, young > 100_000) == (True, True)


def test_the_callers_collector_is_as_it_was_after_a_failure():
    before = gc.get_threshold()
    with pytest.raises(ZeroDivisionError):
        with_room(lambda: 1 / 0)
    assert gc.get_threshold() == before


def test_numpys_deferred_tools_load_only_when_they_are_used():
    script = (
        "import sys, numpy, fitsheet.tuning; fitsheet.tuning.defer_numpy_tools()\n"
        "import scipy.special; print('numpy.testing' in sys.modules)\n"
        "numpy.testing.assert_equal(1, 1); print('numpy.testing' in sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert done.stdout.split() == ["False", "True"]
