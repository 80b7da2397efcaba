/* The kernel table. A row feeds the parser, jitcv-inspect, the one-kernel elements, the reference
 * page and the tests that walk the table. */
#include "library/colormaps.h"
#include "library/kernels.h"

#define NUMBER JITCV_ARGUMENT_NUMBER
#define PER_FRAME JITCV_ARGUMENT_PER_FRAME
#define SIZE JITCV_ARGUMENT_SIZE
#define CONSTANT JITCV_ARGUMENT_CONSTANT
#define CHOICE JITCV_ARGUMENT_CHOICE

static const char core[] = "Core";
static const char tone[] = "Tone";
static const char measuring[] = "Measuring and time";
static const char layout[] = "Colour, geometry and layout";
static const char neighbourhood[] = "Neighbourhood";

static const char *const axes[] = {"channels", "columns", "rows", "frames", NULL};
static const char *const methods[] = {"nearest", "linear", "area", "antialias", NULL};
static const char *const layouts[] = {"nhwc", "nchw", NULL};
static const char *const slopes[] = {"x", "y", "xy", NULL};

/* clang-format off */
#define AXES                                                                                       \
    {{"channels", JITCV_ARGUMENT_FLAG, "true", "Reduce across the components"},                    \
     {"columns", JITCV_ARGUMENT_FLAG, "true", "Reduce across the columns"},                        \
     {"rows", JITCV_ARGUMENT_FLAG, "true", "Reduce across the rows"},                              \
     {"frames", JITCV_ARGUMENT_FLAG, "true", "Reduce across the frames of a batch"},               \
     {"over", JITCV_ARGUMENT_CHOICES, "", "Reduce across these axes alone", axes}}
#define WIDTH {"width", SIZE, NULL, "The new width"}
#define HEIGHT {"height", SIZE, NULL, "The new height"}
#define METHOD {"method", CHOICE, "linear", "How samples are interpolated", methods}
#define WINDOW {"size", CONSTANT, "3", "The side of the window: odd, and at most 63"}

static const Kernel kernels[] = {
    {{"scale", core, "Multiplies by a.", "scale(1.5)",
      {{"a", NUMBER, "1", "The factor"}}, TRUE}, "v * a"},
    {{"add", core, "Adds b.", "add(20)",
      {{"b", NUMBER, "0", "The amount to add"}}, TRUE}, "v + b"},
    {{"clamp", core, "Limits values to a range.", "clamp(16, 235)",
      {{"min", NUMBER, "-inf", "The lowest value"},
       {"max", NUMBER, "inf", "The highest value"}}, TRUE}, NULL, build_clamp},
    {{"cast", core, "Rounds and saturates to a type, without rescaling.", "cast(u8)",
      {{"type", CHOICE, "f32", "The new type", sample_type_names}}}, NULL, build_cast},
    {{"abs", core, "Takes the absolute value.", "add(-128), abs", {{NULL}}, TRUE}, "abs(v)"},
    {{"pow", core, "Raises to a power, as f32 (f64 stays; in the elements, so does video).",
      "scale(1/peak), pow(0.45), scale(peak)",
      {{"exponent", NUMBER, "2", "The power"}}, TRUE}, "v ^ exponent", build_fraction, OP_POWER},
    {{"square", core, "Multiplies each value by itself.", "square, scale(1/peak)",
      {{NULL}}, TRUE}, "v * v"},
    {{"quantize", core, "Scales, adds, and casts to u8.", "quantize(0.5, 64)",
      {{"a", NUMBER, "1", "The factor"},
       {"b", NUMBER, "0", "The amount to add"}}, TRUE}, "v * a + b", build_quantize},
    {{"sum", core, "Adds up along the chosen axes, as u64, s64 or f64.", "sum(channels=false)",
      AXES, TRUE}, NULL, build_reduction, OP_ADD},

    {{"expr", tone, "Computes any formula.", "expr(v > mid ? v : v / 2)",
      {{"e", NUMBER, NULL, "The new value"}}, TRUE}, "e"},
    {{"gamma", tone, "Raises black..white to the power 1/g, so g above 1 brightens.", "gamma(2.2)",
      {{"g", NUMBER, NULL, "The gamma"}}, TRUE},
     "black + (white - black) * max(0, (v - black) / (white - black)) ^ (1 / g)", build_levels},
    {{"invert", tone, "Swaps black and white.", "invert",
      {{NULL}}, TRUE}, "black + white - v", build_levels},
    {{"threshold", tone, "Gives one value above a level and another elsewhere.", "threshold(mid)",
      {{"level", NUMBER, NULL, "The highest value that counts as below"},
       {"above", NUMBER, "peak", "The result above the level"},
       {"below", NUMBER, "0", "The result elsewhere"}}, TRUE}, "v > level ? above : below"},
    {{"absdiff", tone, "Takes the absolute difference from b.", "absdiff(prev)",
      {{"b", NUMBER, NULL, "The other value"}}, TRUE}, "abs(v - b)"},
    {{"normalize", tone, "Subtracts a mean and divides by a deviation, as f32 (f64 stays).",
      "normalize(127.5, 127.5)",
      {{"mean", NUMBER, "0", "The value that becomes 0"},
       {"std", NUMBER, "1", "The distance that becomes 1"}}, TRUE},
     "(v - mean) / std", build_fraction},
    {{"lut", tone, "Looks up the entry at round(v), clamped to the table.",
      "scale(3/peak), lut([0, 40, 160, 255])",
      {{"entries", JITCV_ARGUMENT_TABLE, NULL, "Numbers, or RGB lists to turn gray into RGB"}},
      TRUE}, NULL, build_lut},
    {{"colormap", tone, "Shows gray in false colour, as 8-bit RGB.", "colormap(turbo)",
      {{"name", CHOICE, NULL, "The map", colormap_names}}, TRUE}, NULL, build_colormap},
    {{"blend", tone, "Moves toward b. It is a mixing kernel when b is a bare input or prev and "
      "alpha is one number for each frame.", "blend(prev, 0.5)",
      {{"b", NUMBER, NULL, "The other value"},
       {"alpha", NUMBER, "0.5", "The share of b"}}, TRUE}, "v + (b - v) * alpha", build_blend},
    {{"param", tone, "Declares numbers that can change on every frame without a compile.",
      "param(gain=1.5), scale(gain)", {{NULL}}, .named = TRUE}, NULL, build_param},

    {{"mean", measuring, "Averages along the chosen axes, as f64.", "mean(channels=false)",
      AXES, TRUE}, NULL, build_reduction, OP_DIVIDE},
    {{"min", measuring, "Finds the least value along the chosen axes.", "min(over=rows)",
      AXES, TRUE}, NULL, build_reduction, OP_MIN},
    {{"max", measuring, "Finds the greatest value along the chosen axes.", "max(over=columns)",
      AXES, TRUE}, NULL, build_reduction, OP_MAX},
    {{"count", measuring, "Counts where a condition holds, as u64.", "count(v.y > mid)",
      {{"condition", NUMBER, NULL, "Of a bare v it counts samples, else pixels"}}, TRUE},
     NULL, build_count},
    {{"argmax", measuring, "Gives the index of each pixel's largest channel, as gray.",
      "argmax, scale(127)", {{NULL}}, TRUE}, NULL, build_argmax},
    {{"measure", measuring, "Reports numbers for each frame and leaves the picture alone.",
      "measure(brightness=frame_mean(v.y))", {{NULL}}, .named = TRUE}, NULL, build_measure},
    {{"stretch", measuring, "Maps the frame's minimum and maximum to low and high.",
      "stretch(clip=1)",
      {{"low", NUMBER, "0", "What the minimum becomes"},
       {"high", NUMBER, "255", "What the maximum becomes; above 255 the result is u16"},
       {"clip", PER_FRAME, "0", "The percentage to ignore at each end"},
       {"where", NUMBER, "true", "Which samples count"}}, TRUE}, NULL, build_stretch},
    {{"accumulate", measuring, "Keeps a running mean. It is a mixing kernel when alpha is one "
      "number for each frame.", "accumulate(0.1)",
      {{"alpha", NUMBER, NULL, "The share of the new frame"}}, TRUE},
     "running_mean(v, alpha)", build_blend},

    {{"rgb", layout, "Converts to full-range RGB.", "rgb", {{NULL}}}, NULL, build_rgb},
    {{"gray", layout, "Converts to full-range luma, without alpha.", "gray", {{NULL}}},
     NULL, build_gray},
    {{"yuv", layout, "Makes later steps act on luma, and leaves chroma alone.", "yuv, scale(1.2)",
      {{NULL}}}, NULL, build_yuv},
    {{"bitdepth", layout, "Rescales every component to another depth, or to floats in 0..1.",
      "bitdepth(16)", {{"bits", CONSTANT, NULL, "8 to 16, f16 or f32"}}, .mixing = TRUE},
     NULL, build_bitdepth},
    {{"channels", layout, "Chooses and orders components.", "channels(bgr), tensor",
      {{"names", JITCV_ARGUMENT_COMPONENTS, NULL, "Such as bgr, g or [c0,c5]"}}},
     NULL, build_channels},
    {{"crop", layout, "Keeps a window of the picture.", "crop(8, 8, width - 16, height - 16)",
      {{"x", PER_FRAME, NULL, "The left edge"}, {"y", PER_FRAME, NULL, "The top edge"},
       WIDTH, HEIGHT}, .mixing = TRUE}, NULL, build_crop},
    {{"resize", layout, "Resizes the picture.", "resize(width/2, height/2, area)",
      {WIDTH, HEIGHT, METHOD}, .mixing = TRUE}, NULL, build_resize},
    {{"letterbox", layout, "Resizes keeping the aspect ratio, centres and pads.",
      "letterbox(96, 64)",
      {WIDTH, HEIGHT, {"fill", NUMBER, "114", "An 8-bit gray level or RGB list"}, METHOD},
      .mixing = TRUE}, NULL, build_letterbox},
    {{"tensor", layout, "Leaves as a dense tensor of the picture components.",
      "cast(f32), tensor(nchw)", {{"layout", CHOICE, "nhwc", "The order of the axes", layouts}}},
     NULL, build_tensor},

    {{"convolve", neighbourhood, "Correlates with a matrix, as OpenCV's filter2D.",
      "convolve([[0, -1, 0], [-1, 5, -1], [0, -1, 0]])",
      {{"matrix", JITCV_ARGUMENT_TABLE, NULL, "A list of rows, with odd sides of at most 63"},
       {"divisor", PER_FRAME, "1", "What the sum is divided by"}}, TRUE}, NULL, build_convolve},
    {{"blur", neighbourhood, "Takes the mean of a square.", "blur(5)",
      {WINDOW}, .mixing = TRUE}, NULL, build_box, OP_ADD},
    {{"gaussian", neighbourhood, "Blurs as OpenCV's GaussianBlur.", "gaussian(5)",
      {WINDOW, {"sigma", PER_FRAME, "0", "The deviation; 0 derives it from the size"}},
      .mixing = TRUE}, NULL, build_gaussian},
    {{"sobel", neighbourhood, "Takes a 3x3 derivative; xy is abs(gx) + abs(gy).", "gray, sobel",
      {{"axis", CHOICE, "xy", "The direction", slopes}}, TRUE}, NULL, build_sobel},
    {{"sharpen", neighbourhood, "Adds the difference from gaussian(3).", "sharpen(2)",
      {{"amount", NUMBER, "1", "How much of it to add"}}, TRUE}, NULL, build_sharpen},
    {{"erode", neighbourhood, "Takes the minimum of a square.", "erode(3)",
      {WINDOW}, TRUE}, NULL, build_box, OP_MIN},
    {{"dilate", neighbourhood, "Takes the maximum of a square.", "dilate(3)",
      {WINDOW}, TRUE}, NULL, build_box, OP_MAX},
    {{"median", neighbourhood, "Takes the median of a square, repeating the edge.", "median(3)",
      {{"size", CONSTANT, "3", "The side of the window: 3 or 5"}}, TRUE}, NULL, build_median},
};
/* clang-format on */

const Kernel *kernel_get(guint index)
{
    return index < G_N_ELEMENTS(kernels) ? &kernels[index] : NULL;
}

const JitcvKernelInfo *jitcv_catalog_get(guint index)
{
    return index < G_N_ELEMENTS(kernels) ? &kernels[index].info : NULL;
}
