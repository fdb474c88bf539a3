"""Pictures are made small enough for any model that can see."""

import base64
import io
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct, field

from ustav.core.notices.documents import DocumentDamaged
from ustav.core.notices.files import PictureTooLarge
from ustav.core.notices.notice import Problem
from ustav.core.workspace.files import MIB, read_bytes

if TYPE_CHECKING:
    from PIL.Image import Image

MAX_PICTURE_BYTES, MAX_MEGAPIXELS = 30 * MIB, 64
# Services scale a larger picture down themselves, after it has been sent and paid for.
LONGEST_SIDE = 1568
MAX_LOSSLESS_BYTES = MIB
_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "BMP", "TIFF")


class Picture(Struct, frozen=True):
    media_type: str = field(name="media_type")
    data: bytes = field(name="data")

    @property
    def as_base64(self) -> str:
        return base64.b64encode(self.data).decode()

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{self.as_base64}"


def is_picture(name: str) -> bool:
    return name.lower().endswith((".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff"))


def read_picture(path: Path) -> Picture:
    """Return the picture turned upright, and without the place and camera that a photo records."""
    from PIL import Image, ImageOps

    data = read_bytes(path, MAX_PICTURE_BYTES)
    try:
        with Image.open(io.BytesIO(data), formats=_FORMATS) as original:
            if original.width * original.height > MAX_MEGAPIXELS * 10**6:
                raise Image.DecompressionBombError
            eight_bit = original.point(lambda v: v / 256).convert("L") if "16" in original.mode else original
            eight_bit.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
            upright = ImageOps.exif_transpose(eight_bit).convert("RGBA")
            kinds = ("jpeg",) if original.format in ("JPEG", "MPO") else ("png", "jpeg")
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise Problem(PictureTooLarge(path=path, limit=MAX_MEGAPIXELS)) from error
    except Exception as error:  # Pillow raises errors of every kind on a damaged file.
        raise Problem(DocumentDamaged(path=path, detail=str(error))) from error
    flat = Image.new("RGB", upright.size, "white")
    flat.paste(upright, mask=upright)
    return picture_of(flat, kinds)


def picture_of(flat: "Image", kinds: tuple[str, ...] = ("png", "jpeg")) -> Picture:
    """It gets the first of these formats in which it is small enough."""
    for kind in kinds:
        flat.save(saved := io.BytesIO(), kind, quality=85)
        if saved.tell() <= MAX_LOSSLESS_BYTES:
            break
    return Picture(f"image/{kind}", saved.getvalue())
