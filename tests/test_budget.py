from unittest.mock import patch

import pytest

from derive.budget import at_most, is_exhausted, mind_the_time


def test_only_the_processors_time_counts_and_only_inside_the_block():
    with patch("derive.budget.time") as clocks:
        clocks.process_time.return_value, clocks.monotonic.return_value = 10.0, 100.0
        with at_most(2):
            clocks.process_time.return_value, clocks.monotonic.return_value = 11.9, 200.0
            mind_the_time()
            clocks.process_time.return_value = 12.1
            with pytest.raises(TimeoutError):
                mind_the_time()
        assert not is_exhausted()
