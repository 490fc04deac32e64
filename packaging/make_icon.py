"""Draws resources/icon.png: gaps as dots with intervals, over the band of tolerance."""

from pathlib import Path

from PIL import Image, ImageDraw

from fairgui.document.palette import DARK, LIGHT

ICON = Path(__file__).resolve().parent.parent / "resources" / "icon.png"


def main() -> None:
    # Drawn large and shrunk, since Pillow does not smooth edges.
    picture = Image.new("RGBA", (2048, 2048))
    draw = ImageDraw.Draw(picture)
    draw.rounded_rectangle((96, 96, 1952, 1952), 400, LIGHT["accent"])
    draw.rectangle((500, 96, 1060, 1952), "#3f7dbd")
    for x, y, colour in (
        (740, 590, "white"),
        (1400, 1024, DARK["disparity"]),
        (840, 1458, "white"),
    ):
        draw.rounded_rectangle((x - 380, y - 44, x + 380, y + 44), 44, colour)
        draw.circle((x, y), 165, colour)
    picture.resize((512, 512), Image.Resampling.LANCZOS).save(ICON, optimize=True)


if __name__ == "__main__":
    main()
