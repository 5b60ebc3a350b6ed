#!/usr/bin/env python3
"""Draws the bundled map, maps/warehouse.png. Needs pillow.

Lengths are in metres from the building's south-west corner, which is the map frame's origin.
"""

import math
from pathlib import Path

from PIL import Image, ImageDraw

RESOLUTION = 0.05
BORDER = 0.5
WIDTH, HEIGHT = 30.0, 17.0
WALL = 0.2
OCCUPIED, UNKNOWN, FREE = 0, 205, 254


class Floor:
    """A map image that is drawn on in metres."""

    def __init__(self) -> None:
        columns, rows = (round((side + 2 * BORDER) / RESOLUTION) for side in (WIDTH, HEIGHT))
        self.image = Image.new("L", (columns, rows), UNKNOWN)
        self.pen = ImageDraw.Draw(self.image)

    def pixel(self, x: float, y: float) -> tuple[int, int]:
        return round((x + BORDER) / RESOLUTION), round((HEIGHT + BORDER - y) / RESOLUTION)

    def box(self, x: float, y: float, width: float, height: float, grey: int = OCCUPIED) -> None:
        (left, top), (right, bottom) = self.pixel(x, y + height), self.pixel(x + width, y)
        self.pen.rectangle((left, top, right - 1, bottom - 1), grey)

    def pillar(self, x: float, y: float, radius: float) -> None:
        corners = self.pixel(x - radius, y + radius), self.pixel(x + radius, y - radius)
        self.pen.ellipse(corners, OCCUPIED)

    def pallet(self, x: float, y: float, degrees: float) -> None:
        cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
        corners = (0.6, 0.4), (-0.6, 0.4), (-0.6, -0.4), (0.6, -0.4)
        outline = [self.pixel(x + u * cos - v * sin, y + u * sin + v * cos) for u, v in corners]
        self.pen.polygon(outline, OCCUPIED)

    def rack(self, x: float, y: float, bays: int) -> None:
        """Shelving, whose inside a laser never sees."""
        bay, depth, post = 1.6, 1.0, 0.1
        self.box(x, y, bays * bay + post, depth)
        for index in range(bays):
            self.box(x + index * bay + post, y + post, bay - post, depth - 2 * post, UNKNOWN)


def draw() -> Image.Image:
    floor = Floor()
    floor.box(-WALL, -WALL, WIDTH + 2 * WALL, HEIGHT + 2 * WALL)
    floor.box(0, 0, WIDTH, HEIGHT, FREE)

    # Storage: rows of racks with a cross aisle, and a pallet left in one aisle.
    for y in (5.8, 9.0, 12.2):
        floor.rack(2.4, y, bays=4)
        floor.rack(11.4, y, bays=4)
    floor.rack(0.0, 16.0, bays=12)
    floor.pallet(14.6, 7.5, 8)

    # The packing room, with its door and benches.
    floor.box(21.0, 8.0, WALL, 9.0)
    floor.box(21.0, 8.0, 9.0, WALL)
    floor.box(21.0, 13.4, WALL, 1.5, FREE)
    floor.box(23.8, 11.6, 1.0, 3.2)
    floor.box(26.4, 16.2, 3.6, 0.8)
    floor.box(29.2, 12.0, 0.8, 4.2)

    # The loading floor.
    for x in (6.0, 13.0, 20.0):
        floor.pillar(x, 3.0, 0.25)
    for x, y, degrees in (
        (8.8, 0.8, 0),
        (10.3, 0.8, 0),
        (15.6, 1.0, -14),
        (17.2, 1.3, 24),
        (23.4, 4.6, 32),
        (26.4, 7.3, 0),
        (27.9, 7.3, 0),
        (29.2, 1.0, 90),
        (29.2, 2.5, 90),
        (26.6, 2.4, -20),
    ):
        floor.pallet(x, y, degrees)
    return floor.image


if __name__ == "__main__":
    draw().save(Path(__file__).resolve().parent.parent / "maps/warehouse.png", optimize=True)
