"""Color spaces, and the numbers that a shader gets from a color attribute.

Blender's FBX exporter writes colors sRGB-encoded, and engines take them as they stand, some by
cutting off the fraction of a byte. So a shader's number is the encoded one, in whole bytes.
"""

import numpy as np

from .arrays import TINY, Floats
from .mesh import Attribute

BYTE, FLOAT = "BYTE_COLOR", "FLOAT_COLOR"  # held sRGB-encoded and linear, as Blender stores them
COLOR_KINDS = (BYTE, FLOAT)
ALPHA = 3


def to_linear(encoded: Floats) -> Floats:
    """Undo the sRGB curve."""
    curve = ((np.maximum(encoded, 0.04045) + 0.055) / 1.055) ** 2.4
    return np.where(encoded <= 0.04045, encoded / 12.92, curve)


def to_srgb(linear: Floats) -> Floats:
    """Apply the sRGB curve."""
    curve = 1.055 * np.maximum(linear, 0.0031308) ** (1 / 2.4) - 0.055
    return np.where(linear <= 0.0031308, linear * 12.92, curve)


def to_hsv(rgb: Floats) -> Floats:
    """(3, n) colors as hue, saturation and value."""
    red, green, blue = rgb
    value = rgb.max(axis=0)
    chroma = value - rgb.min(axis=0)
    sextant = np.select(
        [value == red, value == green],
        [green - blue, blue - red + 2 * chroma],
        red - green + 4 * chroma,
    )
    return np.stack([sextant / (6 * chroma + TINY) % 1, chroma / (value + TINY), value])


def from_hsv(hsv: Floats) -> Floats:
    """(3, n) hue, saturation and value as colors."""
    hue, saturation, value = hsv
    sextant = (6 * hue + np.array([[5], [3], [1]])) % 6
    return value * (1 - saturation * np.minimum(sextant, 4 - sextant).clip(0, 1))


def nearest_byte(values: Floats) -> Floats:
    """Numbers from 0 to 1 as whole numbers from 0 to 255. Halves round up."""
    scaled = np.multiply(values, 255, dtype=float)
    scaled += 0.5
    return np.floor(scaled.clip(0, 255, out=scaled), out=scaled)


def shader_values(attribute: Attribute, channel: int) -> Floats:
    """One channel of a color attribute, as the shader gets it."""
    values = attribute.values[:, channel]
    if attribute.kind == FLOAT:
        values = np.nan_to_num(values).clip(0, 1).astype(float)
        values = values if channel == ALPHA else to_srgb(values)
    values = nearest_byte(values)
    values /= 255
    return values


def engine_values(attribute: Attribute) -> Floats:
    """(n, 4) the numbers to put in a file. Bytes lie a hair above their value, as below."""
    if attribute.kind == BYTE:
        return np.minimum(attribute.values + np.float32(4e-5) * (attribute.values > 0), 1)
    values = np.nan_to_num(attribute.values).astype(float)
    values[:, :ALPHA] = to_srgb(values[:, :ALPHA])
    return values


def stored_values(values: Floats, kind: str, channel: int) -> Floats:
    """What a channel of an attribute must hold for the shader to get `values`."""
    byte = nearest_byte(values)
    if kind == BYTE:
        byte /= 255
        return byte
    # A quarter above the byte survives both rounding and cutting off, even at 255.
    safe = np.append(0, np.arange(1.25, 256)) / 255
    table = np.minimum(safe, 1) if channel == ALPHA else to_linear(safe)
    return table.take(byte.astype(np.intp), mode="clip")
