"""Ten days of hourly readings from two invented greenhouse sensors."""

import math
import random
from datetime import datetime, timedelta

HOURS = 240


def readings(seed: int = 7) -> list[dict[str, str]]:
    chance = random.Random(seed)
    rows = []
    for hour in range(HOURS):
        time = datetime(2025, 4, 1) + timedelta(hours=hour)
        sun = math.sin((time.hour - 8) / 24 * 2 * math.pi)
        for sensor, offset in (("north", -0.8), ("south", 0.9)):
            temperature = 19 + offset + 4.5 * sun + chance.gauss(0, 0.5)
            rows.append(
                {
                    "time": f"{time:%Y-%m-%d %H:%M}",
                    "sensor": sensor,
                    "temperature_c": f"{temperature:.1f}",
                    "humidity_percent": f"{108 - 2.1 * temperature + chance.gauss(0, 2):.0f}",
                    "co2_ppm": f"{620 - 130 * sun + chance.gauss(0, 25):.0f}",
                    "battery_v": f"{4.15 - hour / 600 + chance.gauss(0, 0.01):.2f}",
                }
            )
    for row in rows[140:158:2]:
        row["temperature_c"] = row["humidity_percent"] = ""
    for row in chance.sample(rows[160:], 7):
        row["co2_ppm"] = "-999"
    for row in chance.sample(rows[:140], 4):
        row["temperature_c"] = f"{float(row['temperature_c']) + chance.uniform(22, 45):.1f}"
    for row in chance.sample(rows, 6):
        row["sensor"] = row["sensor"].upper()
    for index in (410, 288, 33):
        rows.insert(index, dict(rows[index]))
    return rows
