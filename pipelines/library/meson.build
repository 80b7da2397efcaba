library_examples = {'matrix': executable('matrix', 'matrix.c', dependencies: jitcv_dep)}

if have_opencv and opencv_dep.version().version_compare('< 5')
  library_examples += {
    'opencv-c-api': executable('opencv-c-api', 'opencv-c-api.cpp', dependencies: jitcv_opencv_dep),
  }
endif

if have_opencv and get_option('gstreamer')
  library_examples += {
    'appsink-opencv': executable(
      'appsink-opencv',
      'appsink-opencv.cpp',
      dependencies: [
        jitcv_opencv_dep,
        dependency('gstreamer-app-1.0'),
        dependency('gstreamer-video-1.0'),
      ],
    ),
  }
endif
