# The adapter is one header, so OpenCV decides only whether that is installed.
opencv_dep = dependency('opencv4', 'opencv5', required: get_option('opencv'), include_type: 'system')
have_opencv = (
  opencv_dep.found() and add_languages('cpp', native: false, required: get_option('opencv'))
)

if have_opencv
  jitcv_opencv_dep = declare_dependency(dependencies: [jitcv_dep, opencv_dep])
  meson.override_dependency('jitcv-opencv', jitcv_opencv_dep)
  install_headers('../include/jitcv/opencv.h', subdir: 'jitcv')
  import('pkgconfig').generate(
    name: 'jitcv-opencv',
    description: 'Applies jitcv chains to CvMat, IplImage and cv::Mat',
    requires: ['jitcv', opencv_dep.name()],
  )
endif
