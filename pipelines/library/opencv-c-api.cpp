/* Brightens a region of an IplImage in place, between calls of OpenCV's C API.
 *
 *     c++ opencv-c-api.cpp $(pkg-config --cflags --libs jitcv-opencv) -o opencv-c-api
 */
#include <jitcv/opencv.h>

#include <cstdio>

static void print_mean(const char *label, const IplImage *image)
{
    const CvScalar mean = cvAvg(image);
    printf("%s: b=%.0f g=%.0f r=%.0f\n", label, mean.val[0], mean.val[1], mean.val[2]);
}

int main()
{
    IplImage *image = cvCreateImage(cvSize(640, 480), IPL_DEPTH_8U, 3);
    cvSet(image, cvScalar(20, 60, 200));
    cvSetImageROI(image, cvRect(160, 120, 320, 240));

    g_autoptr(GError) error = nullptr;
    g_autoptr(JitcvFunction) brighten = jitcv_function_new("scale(2), add(40, on=b)", &error);
    if (brighten && jitcv_cv_apply(brighten, image, image, &error)) {
        print_mean("region", image);
        cvResetImageROI(image);
        print_mean("whole image", image);
    } else {
        fprintf(stderr, "%s\n", error->message);
    }

    cvReleaseImage(&image);
    return error ? 1 : 0;
}
