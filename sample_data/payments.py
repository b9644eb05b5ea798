"""Invented card payments, of which few are fraud."""

import math
import random

PAYMENTS = 1200


def payments(seed: int = 11) -> list[dict[str, str]]:
    """`refunded` is known only afterwards, and so gives the target away."""
    chance = random.Random(seed)
    rows = []
    for number in range(1, PAYMENTS + 1):
        is_fraud = chance.random() < 0.05
        amount = math.exp(chance.gauss(4.7 if is_fraud else 3.5, 0.8))
        distance = math.exp(chance.gauss(4.2 if is_fraud else 2.2, 1.1))
        channels = (6, 1, 2) if is_fraud else (3, 6, 1)
        rows.append(
            {
                "payment_id": f"P{number:04}",
                "card_id": f"C{chance.randint(1, 220):03}",
                "day": f"2025-03-{1 + (number - 1) * 31 // PAYMENTS:02}",
                "amount": f"{amount:.2f}",
                "distance_km": f"{distance:.1f}" if chance.random() > 0.04 else "",
                "hour": str(round(chance.gauss(3 if is_fraud else 14, 4)) % 24),
                "card_age_days": str(chance.randint(20, 2400)),
                "channel": chance.choices(("online", "shop", "cash machine"), channels)[0],
                "refunded": "yes" if is_fraud or chance.random() < 0.004 else "no",
                "fraud": "yes" if is_fraud else "no",
            }
        )
    return rows
