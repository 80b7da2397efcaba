/* Mesa's software renderer brings another LLVM into the process, and the two take turns. */
#include "support/rig.h"

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GLES2/gl2.h>

static void start_gl(void)
{
    const EGLint wishes[] = {
        EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_ES2_BIT, EGL_RED_SIZE, 8,
        EGL_NONE};
    const EGLint size[] = {EGL_WIDTH, 1, EGL_HEIGHT, 1, EGL_NONE};
    const EGLint version[] = {EGL_CONTEXT_CLIENT_VERSION, 2, EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    EGLConfig config = NULL;
    EGLint count = 0;
    g_assert_true(eglInitialize(display, NULL, NULL));
    g_assert_true(eglChooseConfig(display, wishes, &config, 1, &count) && count == 1);
    EGLSurface surface = eglCreatePbufferSurface(display, config, size);
    g_assert_true(eglMakeCurrent(display, surface, surface,
                                 eglCreateContext(display, config, EGL_NO_CONTEXT, version)));
    g_assert_nonnull(strstr((const char *)glGetString(GL_RENDERER), "llvmpipe"));
}

static void attach_shader(GLuint program, GLenum kind, const char *source)
{
    const GLuint shader = glCreateShader(kind);
    glShaderSource(shader, 1, &source, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

/* Each level is a new shader, which Mesa must compile. */
static void assert_gl_draws(int level)
{
    g_autofree char *fragment =
        g_strdup_printf("void main() { gl_FragColor = vec4(%d.0 / 255.0); }", level);
    const GLuint program = glCreateProgram();
    attach_shader(program, GL_VERTEX_SHADER,
                  "void main() { gl_Position = vec4(0, 0, 0, 1); gl_PointSize = 4.0; }");
    attach_shader(program, GL_FRAGMENT_SHADER, fragment);
    glLinkProgram(program);
    glUseProgram(program);
    glDrawArrays(GL_POINTS, 0, 1);
    guint8 pixel[4] = {0};
    glReadPixels(0, 0, 1, 1, GL_RGBA, GL_UNSIGNED_BYTE, pixel);
    g_assert_cmpint(pixel[0], ==, level);
}

static void assert_chain_adds(int level)
{
    g_autofree char *chain = g_strdup_printf("add(%d)", level);
    g_autoptr(Picture) picture = picture_noise(video("RGB", 70, 9), level);
    g_autoptr(Picture) output = stitch_picture(chain, picture, NULL);
    picture_apply(picture, 3, 1, level);
    assert_alike(output, picture, 0);
}

/* The order of loading decides whose symbols would win a clash, so each has its own process. */
static void test_turns(gconstpointer jitcv_first)
{
    if (!g_test_subprocess()) {
        g_test_trap_subprocess(NULL, 0, G_TEST_SUBPROCESS_INHERIT_STDERR);
        g_test_trap_assert_passed();
        return;
    }
    if (jitcv_first != NULL)
        assert_chain_adds(1);
    start_gl();
    for (int level = 10; level < 14; level++) {
        assert_gl_draws(level);
        assert_chain_adds(level);
    }
}

int main(int argc, char **argv)
{
    g_setenv("LIBGL_ALWAYS_SOFTWARE", "true", TRUE);
    g_setenv("MESA_SHADER_CACHE_DISABLE", "true", TRUE);
    start_tests(&argc, &argv);
    g_test_add_data_func("/mesa/gl-first", NULL, test_turns);
    g_test_add_data_func("/mesa/jitcv-first", "", test_turns);
    return run_tests();
}
