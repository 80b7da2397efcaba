/* Applies chains to OpenCV's arrays without copying them. The pkg-config name is jitcv-opencv.
 *
 * This is C++ because OpenCV's headers are, even those of its C API. It is all inline, so libjitcv
 * links to no OpenCV and one build serves OpenCV 4 and 5. Three or four channels are b g r a. */
#pragma once

#include <jitcv/jitcv.h>

#include <algorithm>
#include <memory>
#include <opencv2/core.hpp>
#include <string>
#include <vector>

#if CV_VERSION_MAJOR < 5
#include <opencv2/core/core_c.h>
#endif

namespace jitcv
{
namespace detail
{

struct Depth {
    int depth;
    JitcvType type;
};

/* The first row for a type is where a result of that type goes, and the first row for a depth is
 * how it is read. */
constexpr Depth depths[] = {
    {CV_8U, JITCV_U8},   {CV_8S, JITCV_S8},   {CV_16U, JITCV_U16}, {CV_16S, JITCV_S16},
    {CV_32S, JITCV_S32}, {CV_16F, JITCV_F16}, {CV_32F, JITCV_F32}, {CV_64F, JITCV_F64},
#if CV_VERSION_MAJOR >= 5
    {CV_32U, JITCV_U32}, {CV_64U, JITCV_U64}, {CV_64S, JITCV_S64}, {CV_Bool, JITCV_U1},
#else
    {CV_8U, JITCV_U1},
#endif
};

inline int depth_for(JitcvType type)
{
    for (const Depth &row : depths) {
        if (row.type == type)
            return row.depth;
    }
    return CV_64F;
}

inline gboolean refuse(GError **error, const char *message)
{
    g_set_error_literal(error, JITCV_ERROR, JITCV_ERROR_ARGUMENT, message);
    return FALSE;
}

inline gboolean describe(const cv::Mat &mat, JitcvMatrix *matrix, GError **error)
{
    if (mat.empty())
        return refuse(error, "the array is empty");
    const Depth *row = std::begin(depths);
    while (row != std::end(depths) && row->depth != mat.depth())
        row++;
    if (row == std::end(depths))
        return refuse(error, "the array's depth is none of jitcv's types");

    if (mat.dims <= 2) {
        *matrix = jitcv_matrix_wrap(mat.data, row->type, mat.channels(), mat.cols, mat.rows, 1);
        matrix->row_stride = gssize(mat.step[0]);
    } else if (mat.dims == 3) {
        *matrix = jitcv_matrix_wrap(mat.data, row->type, mat.channels(), mat.size[2], mat.size[1],
                                    mat.size[0]);
        matrix->row_stride = gssize(mat.step[1]);
    } else if (mat.dims == 4 && mat.channels() == 1) {
        *matrix = jitcv_matrix_wrap(mat.data, row->type, mat.size[1], mat.size[3], mat.size[2],
                                    mat.size[0]);
        matrix->plane_stride = gssize(mat.step[1]);
        matrix->row_stride = gssize(mat.step[2]);
    } else {
        return refuse(error, "the array is not a picture, a stack of pictures or an NCHW blob");
    }
    if (mat.dims > 2)
        matrix->frame_stride = gssize(mat.step[0]);
    matrix->order = JITCV_ORDER_BGR;
    return TRUE;
}

/* Throws the error, if any, when a call of the C library has failed. */
template <typename Call> void check(Call call)
{
    g_autoptr(GError) error = nullptr;
    if (!call(&error))
        CV_Error(cv::Error::StsBadArg, error ? error->message : "an argument is NULL");
}

inline void create(cv::Mat &mat, const JitcvMatrix &shape, int depth)
{
    const bool blob = shape.plane_stride != 0;
    if (std::max({shape.columns, shape.rows, shape.frames}) > INT_MAX ||
        (!blob && shape.channels > CV_CN_MAX))
        CV_Error(cv::Error::StsOutOfRange, "the result is too large for a cv::Mat");

    const int channels = int(shape.channels);
    const int nchw[] = {int(shape.frames), channels, int(shape.rows), int(shape.columns)};
    const int stack[] = {nchw[0], nchw[2], nchw[3]};
    if (blob)
        mat.create(4, nchw, depth);
    else if (shape.frames > 1)
        mat.create(3, stack, CV_MAKETYPE(depth, channels));
    else
        mat.create(nchw[2], nchw[3], CV_MAKETYPE(depth, channels));
}

} // namespace detail

/* A matrix on the samples of `mat`, which must outlive it. Two dimensions are a picture, three are
 * a stack of frames, and four with one channel are an NCHW blob. Throws cv::Exception. */
inline JitcvMatrix view(const cv::Mat &mat)
{
    JitcvMatrix matrix{};
    detail::check([&](GError **error) { return detail::describe(mat, &matrix, error); });
    return matrix;
}

/* Owns a JitcvFunction, whose rules for state and threads apply. Errors are cv::Exception. */
class Function
{
  public:
    explicit Function(const std::string &chain)
    {
        detail::check([&](GError **error) {
            function.reset(jitcv_function_new(chain.c_str(), error));
            return function != nullptr;
        });
    }

    /* As in OpenCV, `output` is allocated unless it has the right size and type, and it may be an
     * input. A `depth` of -1 is the result's own; where OpenCV lacks that, it is CV_64F, or CV_8U
     * for u1. tensor(nchw) gives a blob of four dimensions. */
    void apply(const cv::Mat &input, cv::Mat &output, int depth = -1)
    {
        /* A second reference, since `output` may be `input` and be allocated anew. */
        const cv::Mat kept = input; // NOLINT(performance-unnecessary-copy-initialization)
        const JitcvMatrix matrix = view(kept);
        run(&matrix, 1, output, depth);
    }

    void apply(const std::vector<cv::Mat> &inputs, cv::Mat &output, int depth = -1)
    {
        const std::vector<cv::Mat> kept(inputs.begin(), inputs.end());
        std::vector<JitcvMatrix> matrices(std::max<size_t>(kept.size(), 1));
        std::transform(kept.begin(), kept.end(), matrices.begin(), view);
        run(matrices.data(), guint(kept.size()), output, depth);
    }

    cv::Mat operator()(const cv::Mat &input)
    {
        cv::Mat output;
        apply(input, output);
        return output;
    }

    void set_parameter(const std::string &name, double value)
    {
        detail::check([&](GError **error) {
            return jitcv_function_set_parameter(get(), name.c_str(), value, error);
        });
    }

    double measure(const std::string &name, size_t frame = 0) const
    {
        double value = 0;
        detail::check([&](GError **error) {
            return jitcv_function_get_measure(get(), name.c_str(), frame, &value, error);
        });
        return value;
    }

    /* For the rest of function.h, and for jitcv_kernel_new(). */
    JitcvFunction *get() const
    {
        return function.get();
    }

  private:
    void run(const JitcvMatrix *inputs, guint count, cv::Mat &output, int depth)
    {
        JitcvMatrix shape{};
        detail::check([&](GError **error) {
            return jitcv_function_query(get(), inputs, count, &shape, error);
        });
        detail::create(output, shape,
                       depth < 0 ? detail::depth_for(jitcv_matrix_type(&shape)) : depth);
        const JitcvMatrix target = view(output);
        detail::check([&](GError **error) {
            return jitcv_function_apply_into(get(), inputs, count, &target, error);
        });
    }

    std::unique_ptr<JitcvFunction, void (*)(JitcvFunction *)> function{nullptr,
                                                                       jitcv_function_free};
};

} // namespace jitcv

#if CV_VERSION_MAJOR < 5

/* Sets `matrix` to the samples of a CvMat, or of an IplImage's ROI. Row 0 is the top of the picture
 * whatever the image's origin; the ROI counts rows from the start of memory, as it does in OpenCV.
 */
inline gboolean jitcv_cv_view(const CvArr *array, JitcvMatrix *matrix, GError **error)
{
    g_return_val_if_fail(array && matrix, FALSE);

    const IplImage *image = CV_IS_IMAGE_HDR(array) ? static_cast<const IplImage *>(array) : nullptr;
    if (!CV_IS_IMAGE(array) && !CV_IS_MAT(array))
        return jitcv::detail::refuse(error, "the array is not a CvMat or IplImage with data");
    if (image && image->roi && image->roi->coi != 0)
        return jitcv::detail::refuse(error, "the image has a channel of interest: use on= instead");
    if (image && image->roi) {
        const cv::Rect roi(image->roi->xOffset, image->roi->yOffset, image->roi->width,
                           image->roi->height);
        if ((roi & cv::Rect(0, 0, image->width, image->height)) != roi)
            return jitcv::detail::refuse(error, "the image's ROI is not inside it");
    }
    try {
        if (!jitcv::detail::describe(cv::cvarrToMat(array), matrix, error))
            return FALSE;
    } catch (const cv::Exception &exception) {
        return jitcv::detail::refuse(error, exception.what());
    }
    if (image && image->origin == IPL_ORIGIN_BL) {
        matrix->data = jitcv_matrix_at(matrix, 0, 0, matrix->rows - 1, 0);
        matrix->row_stride = -matrix->row_stride;
    }
    return TRUE;
}

/* jitcv_function_apply_into() for one input. For several, make each a view. */
inline gboolean jitcv_cv_apply(JitcvFunction *function, const CvArr *input, CvArr *output,
                               GError **error)
{
    JitcvMatrix from{};
    JitcvMatrix to{};
    return jitcv_cv_view(input, &from, error) && (!output || jitcv_cv_view(output, &to, error)) &&
           jitcv_function_apply_into(function, &from, 1, output ? &to : nullptr, error);
}

#endif
