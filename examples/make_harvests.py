"""Writes the made-up harvests in examples/data."""

import csv
import math
import random
from collections.abc import Iterator
from pathlib import Path

DATA = Path(__file__).with_name("data")
COLUMNS = ["farm", "rain_mm", "altitude_m", "soil", "ph", "nitrogen_kg", "tonnes"]
# The numbers are invented: what each soil adds to the tonnes of a hectare.
SOILS = {"clay": 0.0, "loam": 0.8, "sand": -0.9}


def plots(farm: int, count: int, draw: random.Random) -> Iterator[list[object]]:
    """A farm's plots share its weather, its ground, and a skill that no column records."""
    rain, altitude = round(draw.uniform(350, 950)), round(draw.uniform(20, 600))
    soil, ph = draw.choice(list(SOILS)), round(draw.gauss(6.5, 0.5), 1)
    # Dry farms are the hardest to predict.
    spread = 0.2 + 1.1 * ((950 - rain) / 600) ** 2
    level = 4.5 + rain / 250 - altitude / 500 + SOILS[soil] - (ph - 6.6) ** 2 / 2
    level += draw.gauss(0, spread)
    written = "" if draw.random() < 0.05 else ph
    for _ in range(count):
        nitrogen = 10 * draw.randint(4, 22)
        tonnes = level + 3 * (1 - math.exp(-nitrogen / 90)) + draw.gauss(0, spread / 4)
        yield [f"F{farm:03}", rain, altitude, soil, written, nitrogen, round(tonnes, 2)]


def write(name: str, farms: range, count: int, draw: random.Random) -> None:
    with (DATA / name).open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(COLUMNS)
        for farm in farms:
            writer.writerows(plots(farm, count, draw))


if __name__ == "__main__":
    generator = random.Random(0)
    write("harvests.csv", range(1, 151), 4, generator)
    write("new_farms.csv", range(151, 551), 1, generator)
