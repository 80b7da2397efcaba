#include "peers/opencv.hpp"

namespace
{

constexpr double kr = 0.299;
constexpr double kb = 0.114;
constexpr double kg = 1 - kr - kb;

uint8_t sample(const Frame &frame, int component, int x, int y)
{
    const JitcvComponent &place = frame.layout.components[component];
    const int i = x >> place.x_shift;
    const uint8_t *row =
        frame.image.data[place.plane] + (y >> place.y_shift) * frame.image.stride[place.plane];
    return row[i / place.per_group * frame.layout.group_bytes[place.plane] +
               place.offsets[i % place.per_group]];
}

} // namespace

Contender opencv(const std::string &calls, const Work &work)
{
    return {"OpenCV " + calls, Role::library, work};
}

cv::Mat make_table(const Curve &curve)
{
    cv::Mat_<uint8_t> table(1, 256);
    for (int i = 0; i < table.cols; i++)
        table(i) = cv::saturate_cast<uint8_t>(curve(i));
    return std::move(table);
}

Work apply_curve(const Curve &curve)
{
    return [=](Slot &slot) {
        const cv::Mat in = slot.in().reshape(1);
        const cv::Mat out = slot.out().reshape(1);
        cv::Mat_<double> values;
        for (int y = 0; y < in.rows; y++) {
            in.row(y).convertTo(values, CV_64F);
            std::transform(values[0], values[0] + values.cols, values[0], curve);
            values.convertTo(out.row(y), out.depth());
        }
        copy_chroma(slot);
    };
}

void copy_chroma(const Slot &slot)
{
    for (int i = 1; i < slot.output.count_planes(); i++)
        slot.in(i).copyTo(slot.out(i));
}

void convert_to_rgb(const Frame &yuv, cv::OutputArray rgb, bool bgra)
{
    if (yuv.shape.format == "YUY2") {
        cv::cvtColor(yuv.plane(), rgb, bgra ? cv::COLOR_YUV2BGRA_YUY2 : cv::COLOR_YUV2RGB_YUY2);
        return;
    }
    const cv::Mat planes(yuv.shape.height * 3 / 2, yuv.shape.width, CV_8U, yuv.bytes());
    if (yuv.shape.format == "NV12")
        cv::cvtColor(planes, rgb, bgra ? cv::COLOR_YUV2BGRA_NV12 : cv::COLOR_YUV2RGB_NV12);
    else
        cv::cvtColor(planes, rgb, bgra ? cv::COLOR_YUV2BGRA_I420 : cv::COLOR_YUV2RGB_I420);
}

cv::Mat exact_rgb(const Frame &yuv)
{
    cv::Mat_<cv::Vec3b> rgb(yuv.shape.height, yuv.shape.width);
    rgb.forEach([&](cv::Vec3b &pixel, const int *at) {
        const double y = (sample(yuv, 0, at[1], at[0]) - 16) * (255.0 / 219);
        const double b = y + (sample(yuv, 1, at[1], at[0]) - 128) * (255.0 / 112 * (1 - kb));
        const double r = y + (sample(yuv, 2, at[1], at[0]) - 128) * (255.0 / 112 * (1 - kr));
        pixel = cv::Vec3d(r, (y - kr * r - kb * b) / kg, b);
    });
    return std::move(rgb);
}

void store_exact_i420(const cv::Mat &rgb, const Frame &i420)
{
    const cv::Vec3d luma(kr, kg, kb);
    const cv::Vec3d rows[] = {luma * 219 / 255, (cv::Vec3d(0, 0, 1) - luma) * 112 / 255 / (1 - kb),
                              (cv::Vec3d(1, 0, 0) - luma) * 112 / 255 / (1 - kr)};
    cv::Mat real;
    rgb.convertTo(real, CV_32F);
    for (int i = 0; i < 3; i++) {
        cv::Mat plane;
        cv::transform(real, plane, rows[i].t());
        cv::resize(plane, plane, i420.plane(i).size(), 0, 0, cv::INTER_AREA);
        plane.convertTo(i420.plane(i), CV_8U, 1, i ? 128 : 16);
    }
}
