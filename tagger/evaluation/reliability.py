"""Whether things that are reported with some confidence are right that often."""

from collections.abc import Sequence
from typing import Any

import numpy as np

_BINS = 10


def reliability(chances: Sequence[float], verdicts: Sequence[bool | None]) -> dict[str, Any]:
    """Over ten bins of equal width. A verdict of None, where gold is unknown, is left out."""
    judged = [pair for pair in zip(chances, verdicts, strict=True) if pair[1] is not None]
    confidence, right = np.array(judged, np.float64).reshape(-1, 2).T
    bins = np.minimum((confidence * _BINS).astype(np.int64), _BINS - 1)
    counts, claimed, found = (np.bincount(bins, w, _BINS) for w in (None, confidence, right))
    surer_half = right[np.argsort(-confidence, kind="stable")[: (len(right) + 1) // 2]]
    return {
        "count": len(right),
        "expected_calibration_error": float(abs(claimed - found).sum() / max(len(right), 1)),
        "precision_of_surer_half": float(surer_half.sum() / max(len(surer_half), 1)),
        "bins": [
            {
                "low": index / _BINS,
                "high": (index + 1) / _BINS,
                "count": int(counts[index]),
                "confidence": float(claimed[index] / counts[index]),
                "precision": float(found[index] / counts[index]),
            }
            for index in counts.nonzero()[0].tolist()
        ],
    }
