/* Sample types, and video layouts written out from the formats' definitions. */
#include "picture.h"

#include <cmath>
#include <map>
#include <stdexcept>

const std::vector<std::string> all_types = {"u1",  "u8",  "u16", "u32", "u64", "s8",
                                            "s16", "s32", "s64", "f16", "f32", "f64"};

bool is_float(JitcvType type)
{
    return (type & 0x100) != 0;
}

Real highest(JitcvType type)
{
    if (is_float(type))
        return type == JITCV_F16 ? 65504 : type == JITCV_F32 ? FLT_MAX : DBL_MAX;
    return std::ldexp(1.0L, (type & 0xFF) - (type & 0x200 ? 1 : 0)) - 1;
}

Real lowest(JitcvType type)
{
    return is_float(type) ? -highest(type) : type & 0x200 ? -highest(type) - 1 : 0;
}

Real stored(JitcvType type, Real value)
{
    if (type == JITCV_F64)
        return double(value);
    if (type == JITCV_F32)
        return float(value);
    if (type != JITCV_F16)
        return std::isnan(value) ? 0 : std::clamp(std::rint(value), lowest(type), highest(type));
    if (!std::isfinite(value) || value == 0)
        return value;
    const Real unit = std::ldexp(1.0L, std::max(std::ilogb(value), -14) - 10);
    const Real rounded = std::rint(value / unit) * unit;
    return std::abs(rounded) > highest(type) ? value * INFINITY : rounded;
}

namespace
{

JitcvLayout video(JitcvModel model, unsigned depth, const std::vector<JitcvComponent> &components,
                  const std::vector<guint8> &group_bytes)
{
    JitcvLayout layout{};
    layout.type = depth > 8 ? JITCV_U16 : JITCV_U8;
    layout.model = model;
    layout.depth = depth;
    layout.channels = components.size();
    std::copy(components.begin(), components.end(), layout.components);
    std::copy(group_bytes.begin(), group_bytes.end(), layout.group_bytes);
    if (model == JITCV_MODEL_YUV) {
        layout.kr = 0.299;
        layout.kb = 0.114;
    }
    return layout;
}

JitcvLayout packed(JitcvModel model, unsigned depth, guint8 size,
                   const std::vector<guint8> &offsets)
{
    std::vector<JitcvComponent> components(offsets.size());
    for (size_t i = 0; i < offsets.size(); i++)
        components[i] = {0, 0, 0, 1, {offsets[i]}};
    return video(model, depth, components, {size});
}

JitcvLayout planar(JitcvModel model, unsigned depth, guint8 count, guint8 x_shift, guint8 y_shift)
{
    std::vector<JitcvComponent> components = {{0, 0, 0, 1, {}},
                                              {1, x_shift, y_shift, 1, {}},
                                              {2, x_shift, y_shift, 1, {}},
                                              {3, 0, 0, 1, {}}};
    components.resize(count);
    return video(model, depth, components, std::vector<guint8>(count, depth > 8 ? 2 : 1));
}

JitcvLayout semi_planar(unsigned depth)
{
    const guint8 size = depth > 8 ? 2 : 1;
    JitcvLayout layout =
        video(JITCV_MODEL_YUV, depth, {{0, 0, 0, 1, {}}, {1, 1, 1, 1, {}}, {1, 1, 1, 1, {size}}},
              {size, guint8(2 * size)});
    layout.shift = 8 * size - depth;
    return layout;
}

JitcvLayout big_endian(JitcvLayout layout)
{
    layout.big_endian = TRUE;
    return layout;
}

const std::map<std::string, JitcvLayout> video_formats = {
    {"GRAY8", packed(JITCV_MODEL_GRAY, 8, 1, {0})},
    {"GRAY16_LE", packed(JITCV_MODEL_GRAY, 16, 2, {0})},
    {"GRAY16_BE", big_endian(packed(JITCV_MODEL_GRAY, 16, 2, {0}))},
    {"RGB", packed(JITCV_MODEL_RGB, 8, 3, {0, 1, 2})},
    {"BGR", packed(JITCV_MODEL_RGB, 8, 3, {2, 1, 0})},
    {"BGRx", packed(JITCV_MODEL_RGB, 8, 4, {2, 1, 0})},
    {"RGBA", packed(JITCV_MODEL_RGB, 8, 4, {0, 1, 2, 3})},
    {"ABGR", packed(JITCV_MODEL_RGB, 8, 4, {3, 2, 1, 0})},
    {"RGBA64_LE", packed(JITCV_MODEL_RGB, 16, 8, {0, 2, 4, 6})},
    {"RGBP", planar(JITCV_MODEL_RGB, 8, 3, 0, 0)},
    {"RGBP_10LE", planar(JITCV_MODEL_RGB, 10, 3, 0, 0)},
    {"RGBP_16LE", planar(JITCV_MODEL_RGB, 16, 3, 0, 0)},
    {"AYUV", packed(JITCV_MODEL_YUV, 8, 4, {1, 2, 3, 0})},
    {"AYUV64", packed(JITCV_MODEL_YUV, 16, 8, {2, 4, 6, 0})},
    {"I420", planar(JITCV_MODEL_YUV, 8, 3, 1, 1)},
    {"A420", planar(JITCV_MODEL_YUV, 8, 4, 1, 1)},
    {"Y42B", planar(JITCV_MODEL_YUV, 8, 3, 1, 0)},
    {"Y444", planar(JITCV_MODEL_YUV, 8, 3, 0, 0)},
    {"YUV9", planar(JITCV_MODEL_YUV, 8, 3, 2, 2)},
    {"I420_10LE", planar(JITCV_MODEL_YUV, 10, 3, 1, 1)},
    {"I422_10BE", big_endian(planar(JITCV_MODEL_YUV, 10, 3, 1, 0))},
    {"Y444_10LE", planar(JITCV_MODEL_YUV, 10, 3, 0, 0)},
    {"Y444_16LE", planar(JITCV_MODEL_YUV, 16, 3, 0, 0)},
    {"NV12", semi_planar(8)},
    {"P010", semi_planar(10)},
    {"P016", semi_planar(16)},
    {"YUY2",
     video(JITCV_MODEL_YUV, 8, {{0, 0, 0, 2, {0, 2}}, {0, 1, 0, 1, {1}}, {0, 1, 0, 1, {3}}}, {4})},
    {"IYU1", video(JITCV_MODEL_YUV, 8,
                   {{0, 0, 0, 4, {1, 2, 4, 5}}, {0, 2, 0, 1, {0}}, {0, 2, 0, 1, {3}}}, {6})},
};

JitcvLayout plain(const std::string &name)
{
    const size_t times = name.find('x');
    if (std::count(all_types.begin(), all_types.end(), name.substr(0, times)) == 0)
        throw std::invalid_argument("no format is called " + name);
    JitcvLayout layout{};
    layout.type = JitcvType(std::stoi(name.substr(1)) | (name[0] == 'f'   ? 0x300
                                                         : name[0] == 's' ? 0x200
                                                                          : 0));
    layout.channels = times == std::string::npos ? 1 : std::stoi(name.substr(times + 1));
    return layout;
}

} // namespace

JitcvLayout format(const std::string &name)
{
    const auto has = [&](const char *suffix) { return name.find(suffix) != std::string::npos; };
    const std::string base = name.substr(0, name.find(':'));
    JitcvLayout layout = video_formats.count(base) ? video_formats.at(base) : plain(base);
    if (has(":709") || has(":2020")) {
        layout.kr = has(":709") ? 0.2126 : 0.2627;
        layout.kb = has(":709") ? 0.0722 : 0.0593;
    }
    layout.full_range = has(":full");
    layout.bgr = has(":bgr");
    layout.planar = has(":planar");
    return layout;
}
