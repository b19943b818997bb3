// The UV offset that Texel Stack hid in a vertex color. Pass the color as it arrives, before
// any conversion from sRGB, and decode it in the vertex shader.

// One of 729 offsets: the three bytes are one base-9 number on a 27 x 27 grid.
vec2 hidden_offset(vec3 color) {
    vec3 digit = max(floor(color * 255.0 + 0.5) - 247.0, 0.0);
    float number = dot(digit, vec3(81.0, 9.0, 1.0));
    float row = floor((number + 0.5) / 27.0);
    return vec2(number - 27.0 * row, row) / 27.0;
}

// The classic decoder, which gives 81 offsets on a repeating texture.
vec2 hidden_offset_classic(vec3 color) {
    vec3 c1 = max(floor(color * 255.0 + 0.5) - 247.0, 0.0) / 9.0;
    vec3 c2 = fract(10.0 * c1);
    return vec2(c1.r + c2.r + c1.g, c2.g + c1.b + c2.b);
}
