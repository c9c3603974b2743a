"""Write outlines.txt from DejaVuSans.ttf, so that drawing a PNG needs no font library.

    pip install fonttools && python crates/mercer-plot/fonts/make_outlines.py

Each line is a code point in hexadecimal, the glyph's width, and its outline as the M, L, Q and Z
commands of an SVG path. There are 2048 units to the em, and y points up. The first line, for code
point 0, is the box that stands for a missing glyph.
"""

from pathlib import Path

from fontTools.pens.basePen import BasePen
from fontTools.ttLib import TTFont


class Pen(BasePen):
    def __init__(self, glyphs):
        super().__init__(glyphs)
        self.words = []

    def add(self, command, *points):
        self.words += [command, *(f"{value:g}" for point in points for value in point)]

    def _moveTo(self, point):
        self.add("M", point)

    def _lineTo(self, point):
        self.add("L", point)

    def _qCurveToOne(self, control, point):
        self.add("Q", control, point)

    def _closePath(self):
        self.add("Z")


here = Path(__file__).parent
font = TTFont(here / "DejaVuSans.ttf")
assert font["head"].unitsPerEm == 2048
glyphs = font.getGlyphSet()
with open(here / "outlines.txt", "w", newline="\n") as out:
    for code, name in sorted({0: ".notdef", **font.getBestCmap()}.items()):
        pen = Pen(glyphs)
        glyphs[name].draw(pen)
        print(f"{code:04x}", glyphs[name].width, *pen.words, file=out)
