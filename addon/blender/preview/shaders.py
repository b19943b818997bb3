"""The overlays' one shader."""

from functools import cache
from typing import Any

import gpu

FLAT, SHADED, CHECKER = 0, 1, 2

_VERTEX = """
void main() {
    value = given;
    place = point;
    gl_Position = matrix * vec4(point, 1.0);
    gl_Position.z -= lift;
}"""

_FRAGMENT = """
// Cells of 128 pixels, each with an arrow, over squares of 16. Single pixels show from close by.
vec3 checker(vec2 place) {
    vec2 pixel = floor(place), cell = floor(pixel / 128.0);
    vec2 inner = abs(pixel + 0.5 - 128.0 * cell - vec2(64.0, 0.0));
    float blur = length(fwidth(place));
    float hue = (cell.x + 3.0 * cell.y) / 8.0;
    vec3 color = 0.62 + 0.16 * cos(6.2832 * (hue + vec3(0.0, 0.33, 0.67)));
    color *= 0.7 + 0.3 * mod(cell.x + cell.y, 2.0);
    float square = mod(dot(floor(pixel / 16.0), vec2(1.0)), 2.0);
    color *= 1.0 + 0.2 * (square - 0.5) * (1.0 - smoothstep(6.0, 16.0, blur));
    color *= 1.0 + 0.1 * (mod(pixel.x + pixel.y, 2.0) - 0.5) * (1.0 - smoothstep(0.3, 0.8, blur));
    float head = min(inner.y - 64.0, (104.0 - inner.y) * 0.7 - inner.x);
    float stem = min(min(inner.y - 24.0, 70.0 - inner.y), 9.0 - inner.x);
    return mix(color, vec3(1.0), clamp(max(head, stem) / max(blur, 0.01) + 0.5, 0.0, 1.0));
}

void main() {
    vec3 shown = style == 2 ? checker(value.xy) : value;
    vec3 normal = normalize(cross(dFdx(place), dFdy(place)));
    if (style > 0) shown *= 0.62 + 0.38 * abs(dot(normal, light));
    // The viewport encodes what it is given as sRGB.
    vec3 curve = pow((shown + 0.055) / 1.055, vec3(2.4));
    color = vec4(mix(shown / 12.92, curve, step(0.04045, shown)), opacity);
}"""


@cache
def shader() -> Any:
    """Built when first drawn with."""
    between: Any = gpu.types.GPUStageInterfaceInfo("texel_stack")
    info: Any = gpu.types.GPUShaderCreateInfo()
    for name in ("value", "place"):
        between.smooth("VEC3", name)
    for kind, name in (
        ("MAT4", "matrix"),
        ("VEC3", "light"),
        ("FLOAT", "lift"),
        ("FLOAT", "opacity"),
        ("INT", "style"),
    ):
        info.push_constant(kind, name)
    info.vertex_in(0, "VEC3", "point")
    info.vertex_in(1, "VEC3", "given")
    info.vertex_out(between)
    info.fragment_out(0, "VEC4", "color")
    info.vertex_source(_VERTEX)
    info.fragment_source(_FRAGMENT)
    return gpu.shader.create_from_info(info)
