"""The number of edits that turn one text into another."""

import numpy as np

from workbench.compute.chunking import text_batches
from workbench.table.arrays import Array, Ints


def edit_distances(left: Array, right: Array, metric: str = "OSA") -> Ints:
    """Measure each pair by a rapidfuzz metric. By the default one, a transposition is one edit."""
    from rapidfuzz import distance, process

    def measured(batch: slice) -> Ints:
        strings = (side[batch].to_numpy(zero_copy_only=False) for side in (left, right))
        return process.cpdist(*strings, scorer=getattr(distance, metric).distance, dtype=np.int64)

    return np.concatenate([measured(batch).ravel() for batch in text_batches(left)])
