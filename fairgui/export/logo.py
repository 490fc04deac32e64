"""The auditor's logo."""

import io
from pathlib import Path

from PIL import Image, ImageOps

from fairgui.core.errors import UserError

_MOST_PIXELS = 900, 300
_MOST_POINTS = 170, 52


def _opened(content: bytes | Path) -> Image.Image:
    try:
        picture = Image.open(
            content if isinstance(content, Path) else io.BytesIO(content), formats=("PNG", "JPEG")
        )
        return ImageOps.exif_transpose(picture).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise UserError("The logo cannot be read.", "Choose a PNG or JPEG picture.") from error


def as_logo(path: Path) -> bytes:
    """A small PNG, with none of the original's hidden details."""
    picture, output = _opened(path), io.BytesIO()
    picture.thumbnail(_MOST_PIXELS)
    Image.frombytes("RGBA", picture.size, picture.tobytes()).save(output, "PNG")
    return output.getvalue()


def logo_size(content: bytes) -> tuple[float, float]:
    """On the page, in points."""
    width, height = _opened(content).size
    scale = min(_MOST_POINTS[0] / width, _MOST_POINTS[1] / height)
    return width * scale, height * scale
