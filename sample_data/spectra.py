"""Invented light spectra of olive oils: more columns than rows, and neighbours much alike."""

import math
import random

OILS = 90
WAVELENGTHS = range(400, 1000, 5)
# The middle and the width of each band that absorbs light.
_BANDS = ((455, 22), (540, 30), (670, 14), (760, 40), (930, 25))
_STRENGTHS = {
    "extra virgin": (0.9, 0.3, 0.62, 0.3, 0.5),
    "virgin": (0.75, 0.3, 0.45, 0.3, 0.5),
    "refined": (0.6, 0.3, 0.22, 0.3, 0.5),
}


def spectra(seed: int = 5) -> list[dict[str, str]]:
    chance = random.Random(seed)
    rows = []
    for number in range(1, OILS + 1):
        grade = chance.choice(list(_STRENGTHS))
        strengths = [chance.gauss(usual, 0.08) for usual in _STRENGTHS[grade]]
        row = {"oil_id": f"O{number:02}", "grade": grade}
        for length in WAVELENGTHS:
            absorbed = sum(
                strength * math.exp(-(((length - middle) / width) ** 2) / 2)
                for strength, (middle, width) in zip(strengths, _BANDS, strict=True)
            )
            row[f"nm_{length}"] = f"{0.1 + absorbed + chance.gauss(0, 0.01):.3f}"
        rows.append(row)
    return rows
