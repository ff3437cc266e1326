from unittest.mock import patch

import pytest

from derive.kernel.patience import at_most, is_exhausted, mind_the_time


def test_only_the_processors_time_counts_and_only_inside_the_block():
    with patch("time.process_time", return_value=10.0) as clock:
        with at_most(2):
            clock.return_value = 11.9
            mind_the_time()
            clock.return_value = 12.1
            with pytest.raises(TimeoutError):
                mind_the_time()
        assert not is_exhausted()
