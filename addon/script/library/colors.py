"""Colors and bytes"""

from typing import Annotated, Literal

import numpy as np

from ...errors import TexelStackError
from ...kernels import color as spaces
from ...kernels.arrays import Floats
from ...kernels.outside import NAME
from ..scope import Scope
from ..table import Each, Rows, Rows3, entry, finite, given
from .groups import object_number
from .noises import Seed

Levels = Annotated[int, (2, 256)]
Decoder = Literal["grid", "classic"]

_BAYER = (np.array([0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5]) + 1) / 17
_NEARLY_WHITE = 247


@entry(cost=30)
def to_hsv(color: Rows3 = given("rgb")) -> Floats:
    """Hue, saturation and value, each from 0 to 1.

    a = to_hsv(rgb).y
    """
    return spaces.to_hsv(color)


@entry(cost=30)
def from_hsv(hsv: Rows3) -> Floats:
    """The color with a hue, a saturation and a value.

    rgb = from_hsv((random(part), 0.6, 1))
    """
    return spaces.from_hsv(hsv)


@entry(cost=15)
def to_linear(value: Each) -> Floats:
    """An sRGB number as linear light.

    rgb = to_linear(rgb)
    """
    return spaces.to_linear(value)


@entry(cost=15)
def to_srgb(value: Each) -> Floats:
    """Linear light as an sRGB number.

    rgb = to_srgb(to_linear(rgb) * 0.5)
    """
    return spaces.to_srgb(value)


@entry(cost=6)
def luminance(color: Rows3 = given("rgb")) -> Floats:
    """The brightness of a color, by Rec. 709's weights.

    rgb = luminance(rgb)
    """
    return 0.2126 * color[0] + 0.7152 * color[1] + 0.0722 * color[2]


@entry(cost=5)
def posterize(value: Each, levels: Levels) -> Floats:
    """The nearest of evenly spaced levels from 0 to 1.

    rgb = posterize(rgb, 4)
    """
    return _quantized(value, levels, 0.5)


@entry(cost=8)
def dither(value: Each, levels: Levels, threshold: Each = given("bayer")) -> Floats:
    """The same, but a value rounds up where its way to the next level passes the threshold.

    rgb = dither(bounds.z, 32)
    """
    return _quantized(value, levels, 1 - threshold)


@entry(cost=15)
def bayer(at: Rows = given("vertex")) -> Floats:
    """The 4 x 4 Bayer pattern, from 1/17 to 16/17, at a column and a row.
    One number runs row by row.

    r = dither(bounds.z, 2, bayer(position.xy * 10))
    """
    cell = np.floor(finite(at, "at"))
    index = cell[0] % 16 if len(cell) == 1 else cell[0] % 4 + cell[1] % 4 * 4
    return _BAYER[index.astype(np.intp)]


@entry(cost=20)
def pack_bits(*pairs: Each) -> Floats:
    """Whole numbers in one channel, each followed by its count of bits. The first gets the lowest.

    a = pack_bits(material, 3, normal.z > 0, 1, bounds.z * 15, 4)
    """
    sizes = [each[0] for each in pairs[1::2] if len(each) == 1 and each[0] in range(1, 9)]
    if not sizes or 2 * len(sizes) != len(pairs) or sum(sizes) > 8:
        raise TexelStackError(
            "`pack_bits` needs pairs of a value and its bits, with at most 8 bits in all"
        )
    total, scale = np.zeros(1), 1
    for place, (value, bits) in enumerate(zip(pairs[::2], sizes, strict=True), 1):
        whole = np.floor(value + 0.5)
        if whole.min() < 0 or whole.max() >= 2**bits:
            raise TexelStackError(
                f"Value {place} runs from {whole.min():g} to {whole.max():g}, "
                f"but {bits:g} bits hold 0 to {2**bits - 1:g}"
            )
        total, scale = total + whole * scale, scale * 2**bits
    return total / 255


@entry(cost=10)
def unpack_bits(
    channel: Each, first: Annotated[int, (0, 7)], bits: Annotated[int, (1, 8)]
) -> Floats:
    """The whole number in some bits of a channel.

    r = unpack_bits(a, 4, 4) / 15
    """
    return spaces.nearest_byte(channel) // 2**first % 2**bits


@entry(NAME, cost=30)
def hidden_offset(
    scope: Scope, per: Rows = given("object"), decoder: Decoder = "grid", seed: Seed = 0
) -> Floats:
    """A nearly white color that holds a UV offset for each object or id; see [Hidden
    offset](colors.md#hidden-offset).

    rgb = hidden_offset(part)
    """
    # Strides without a factor of 3 visit every offset before one repeats. Copies of an object
    # have consecutive numbers, and `per` may be that very number.
    own = object_number(scope)
    ids = finite(per[0], "per")
    count = ((own + seed) % 729 * 277 + np.floor(np.where(ids == own, 0, ids)) % 729 * 452) % 729
    if decoder == "grid":
        digits = count // 81, count // 9 % 9, count % 9
    else:  # It adds up 2 R + G and G + 2 B, in ninths, and 5 is a half there.
        green = count // 81
        digits = 5 * (count - green) % 9, green, 5 * (count // 9 - green) % 9
    return (_NEARLY_WHITE + np.stack(digits)) / 255


@entry(cost=30)
def decode_offset(color: Rows3 = given("rgb"), decoder: Decoder = "grid") -> Floats:
    """The UV offset that a shader reads from such a color.

    rgba.rg = decode_offset(hidden_offset(part))
    """
    red, green, blue = (spaces.nearest_byte(color) - _NEARLY_WHITE).clip(0)
    if decoder == "classic":
        return np.stack([2 * red + green, green + 2 * blue]) % 9 / 9
    row, column = np.divmod(81 * red + 9 * green + blue, 27)
    return np.stack([column, row]) / 27


def _quantized(value: Floats, levels: int, bias: Floats | float) -> Floats:
    level = value * (levels - 1) + bias
    np.floor(level.clip(0, levels - 1, out=level), out=level)
    level /= levels - 1
    return level
