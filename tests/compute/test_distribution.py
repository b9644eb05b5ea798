import numpy as np

from workbench.compute.distribution import Distribution


def test_a_few_fractions_put_no_spikes_in_a_histogram_of_whole_numbers():
    numbers = np.append(np.repeat(np.arange(50.0, 110), 10), [49.6, 77.1, 109.4])
    _, counts = Distribution.of_numbers(numbers).histogram()
    assert counts.sum() == len(numbers)
    assert set(counts) == {20, 21}
