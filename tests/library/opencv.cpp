#include <jitcv/opencv.h>

#include <cstring>

namespace
{

cv::Mat random_mat(int rows, int columns, int type)
{
    cv::Mat mat(rows, columns, CV_8UC(CV_MAT_CN(type)));
    cv::randu(mat, 0, 100);
    mat.convertTo(mat, type);
    return mat;
}

void assert_equal(const cv::Mat &actual, const cv::Mat &expected)
{
    g_assert_cmpint(actual.type(), ==, expected.type());
    g_assert_true(actual.size == expected.size);
    const cv::Mat a = actual.clone();
    const cv::Mat b = expected.clone();
    g_assert_cmpmem(a.data, a.total() * a.elemSize(), b.data, b.total() * b.elemSize());
}

template <typename Call> void assert_throws(Call call, const char *phrase)
{
    try {
        call();
    } catch (const cv::Exception &exception) {
        g_assert_nonnull(strstr(exception.what(), phrase));
        return;
    }
    g_assert_not_reached();
}

void test_bgr()
{
    const cv::Mat picture(2, 3, CV_8UC3, cv::Scalar(10, 0, 200));
    assert_equal(jitcv::Function("gray")(picture), cv::Mat(2, 3, CV_8UC1, cv::Scalar(61)));
    assert_equal(jitcv::Function("expr(v.r)")(picture),
                 cv::Mat(2, 3, CV_8UC3, cv::Scalar::all(200)));
    assert_equal(jitcv::Function("channels(rgb)")(picture),
                 cv::Mat(2, 3, CV_8UC3, cv::Scalar(200, 0, 10)));
}

void test_depths()
{
    jitcv::Function function("add(3)");
    const int depths[] = {
        CV_8U,
        CV_8S,
        CV_16U,
        CV_16S,
        CV_32S,
        CV_16F,
        CV_32F,
        CV_64F,
#if CV_VERSION_MAJOR >= 5
        CV_32U,
        CV_64U,
        CV_64S,
#endif
    };
    for (const int depth : depths) {
        const cv::Mat input = random_mat(5, 37, CV_MAKETYPE(depth, 2));
        cv::Mat expected;
        cv::Mat actual;
        input.convertTo(expected, -1, 1, 3);
        assert_equal(function(input), expected);
        input.convertTo(expected, CV_32F, 1, 3);
        function.apply(input, actual, CV_32F);
        assert_equal(actual, expected);
    }

    const cv::Mat input = random_mat(5, 37, CV_8UC1);
    const cv::Mat total = jitcv::Function("sum")(input);
    g_assert_cmpint(total.elemSize(), ==, 8);
    g_assert_cmpfloat(cv::sum(total)[0], ==, cv::sum(input)[0]);
}

void test_sub_matrix()
{
    const cv::Rect window(3, 2, 70, 5);
    const cv::Mat picture = random_mat(9, 80, CV_8UC3);
    const cv::Mat expected = picture.clone();
    expected(window) *= 2;

    cv::Mat region = picture(window);
    jitcv::Function("scale(2)").apply(region, region);
    assert_equal(picture, expected);
}

void test_output_is_an_input()
{
    std::vector<cv::Mat> inputs = {random_mat(4, 9, CV_8UC3), random_mat(4, 9, CV_8UC3)};
    cv::Mat expected;
    cv::subtract(inputs[0], inputs[1], expected, cv::noArray(), CV_16S);
    jitcv::Function("add(-in1)").apply(inputs, inputs[1], CV_16S);
    assert_equal(inputs[1], expected);

    expected = inputs[0](cv::Rect(1, 1, 5, 2)).clone();
    jitcv::Function("crop(1,1,5,2)").apply(inputs[0], inputs[0]);
    assert_equal(inputs[0], expected);
}

void test_blobs_and_stacks()
{
    const int sizes[] = {2, 4, 9};
    const cv::Mat stack = random_mat(8, 9, CV_32FC3).reshape(3, 3, sizes);
    const cv::Mat blob = jitcv::Function("tensor(nchw)")(stack);
    g_assert_cmpint(blob.dims, ==, 4);
    g_assert_cmpint(blob.size[1], ==, 3);
    g_assert_cmpfloat(blob.ptr<float>(1, 2, 3)[8], ==, stack.at<cv::Vec3f>(1, 3, 8)[2]);
    assert_equal(jitcv::Function("tensor(nhwc)")(blob), stack);
    g_assert_cmpint(jitcv::Function("gray,tensor(nchw)")(stack).dims, ==, 4);
}

void test_parameters_and_errors()
{
    const cv::Mat picture(2, 3, CV_8UC1, cv::Scalar(7));
    jitcv::Function function("param(gain=1), scale(gain), measure(total=frame_sum(v))");
    function.set_parameter("gain", 2);
    function(picture);
    g_assert_cmpfloat(function.measure("total"), ==, 84);

    cv::Mat output;
    const int sizes[] = {2, 2, 2, 2, 2};
    assert_throws([] { jitcv::Function typo("scael(2)"); }, "scale");
    assert_throws([&] { function(cv::Mat()); }, "empty");
    assert_throws([&] { function(cv::Mat(5, sizes, CV_8U)); }, "not a picture");
    assert_throws([&] { function.apply(std::vector<cv::Mat>(), output); }, "1 to 8 inputs");
    assert_throws([&] { function.set_parameter("bias", 1); }, "bias");
    assert_throws([&] { function.measure("mean"); }, "mean");
}

#if CV_VERSION_MAJOR < 5

void test_cv_mat()
{
    const cv::Mat picture = random_mat(9, 80, CV_8UC3);
    const cv::Mat actual = cv::Mat::zeros(9, 80, CV_32FC3);
    const cv::Mat expected = actual.clone();
    const CvMat from = cvMat(picture(cv::Rect(0, 1, 70, 5)));
    CvMat to = cvMat(expected(cv::Rect(3, 2, 70, 5)));
    cvConvertScale(&from, &to, 0.5, -3);

    to = cvMat(actual(cv::Rect(3, 2, 70, 5)));
    g_assert_true(jitcv_cv_apply(jitcv::Function("scale(0.5),add(-3)").get(), &from, &to, nullptr));
    assert_equal(actual, expected);
}

void test_ipl_image()
{
    jitcv::Function function("expr(v.r + 10*y + x, on=b)");
    for (const int origin : {IPL_ORIGIN_TL, IPL_ORIGIN_BL}) {
        IplImage *image = cvCreateImage(cvSize(5, 4), IPL_DEPTH_8U, 3);
        cvSet(image, cvScalar(1, 2, 100));
        const cv::Mat pixels = cv::cvarrToMat(image);
        cv::Mat_<cv::Vec3b> expected = pixels.clone();
        for (int x = 0; x < 3; x++) {
            expected(origin == IPL_ORIGIN_TL ? 0 : 1, 1 + x)[0] = 100 + x;
            expected(origin == IPL_ORIGIN_TL ? 1 : 0, 1 + x)[0] = 110 + x;
        }

        image->origin = origin;
        cvSetImageROI(image, cvRect(1, 0, 3, 2));
        g_assert_true(jitcv_cv_apply(function.get(), image, image, nullptr));
        assert_equal(pixels, expected);
        cvReleaseImage(&image);
    }
}

void test_bad_arrays()
{
    guint8 pixels[4 * 4 * 3];
    IplROI channel = {2, 0, 0, 2, 2};
    IplROI outside = {0, 3, 3, 2, 2};
    std::vector<IplImage> images(5, cvIplImage(cv::Mat(4, 4, CV_8UC3, pixels)));
    images[0].imageData = nullptr;
    images[1].roi = &channel;
    images[2].dataOrder = IPL_DATA_ORDER_PLANE;
    images[3].nSize = 0;
    images[4].roi = &outside;
    for (const IplImage &image : images) {
        JitcvMatrix matrix;
        g_autoptr(GError) error = nullptr;
        g_assert_false(jitcv_cv_view(&image, &matrix, &error));
        g_assert_error(error, JITCV_ERROR, JITCV_ERROR_ARGUMENT);
    }
}

#endif

} // namespace

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, nullptr);
    g_test_add_func("/opencv/bgr", test_bgr);
    g_test_add_func("/opencv/depths", test_depths);
    g_test_add_func("/opencv/sub-matrix", test_sub_matrix);
    g_test_add_func("/opencv/output-is-an-input", test_output_is_an_input);
    g_test_add_func("/opencv/blobs-and-stacks", test_blobs_and_stacks);
    g_test_add_func("/opencv/parameters-and-errors", test_parameters_and_errors);
#if CV_VERSION_MAJOR < 5
    g_test_add_func("/opencv/cv-mat", test_cv_mat);
    g_test_add_func("/opencv/ipl-image", test_ipl_image);
    g_test_add_func("/opencv/bad-arrays", test_bad_arrays);
#endif
    return g_test_run();
}
