/* What must not change a result, and what must start state afresh. */
#include "harness.h"

namespace
{

const std::pair<const char *, const char *> workloads[] = {
    {"scale(1.37),add(-12)", "I420"},
    {"gamma(2.2)", "P010"},
    {"expr(v*sin(x/9)*cos(y/7)+n)", "f32x3"},
    {"expr([v.b,v.r,v.g])", "RGB"},
    {"yuv,expr(v.v),expr(v.y,on=u)", "NV12"},
    {"gray,gaussian(5),sobel,threshold(60)", "YUY2"},
    {"blur(15),median(3),sharpen", "f32"},
    {"expr(v[0,-1]+v[-1,0]-v)", "u8"},
    {"absdiff(prev),accumulate(0.3),dilate", "BGRx"},
    {"scale(frame_mean(v.g)/frame_mean(v))", "RGB"},
    {"stretch(clip=2)", "f32"},
    {"expr(v*1e9/frame_sum(v)+frame_stddev(v))", "f64"},
    {"scale(0.1),sum", "f64x2"},
    {"scale(0.1),mean(over=rows)", "f64"},
    {"rgb,letterbox(300,300,method=area),scale(1/255),cast(f32),tensor(nchw)", "NV12"},
};

const Test independence("/streams/threads-strides-and-place-change-nothing", [] {
    for (const auto &[chain, name] : workloads) {
        const std::vector<Picture> frames = {Picture::random(name, 403, 301),
                                             Picture::random(name, 403, 301, 1)};
        const std::string label = describe(chain, name, frames[0]);
        Session plain(chain, {frames[0]}, {"", false, 1, {0, 0, false}});
        const std::vector<Picture> expected = {plain.push({frames[0].copied({0, 0, false})}),
                                               plain.push({frames[1].copied({0, 0, false})})};

        for (const Options &options :
             {Options{"", false, 2, {64, 1, false}}, Options{"", false, 7, {5, 16, true}}}) {
            Session session(chain, {frames[0]}, options);
            for (size_t i = 0; i < frames.size(); i++) {
                expect_same(label + " on " + show(options.threads) + " threads",
                            session.push({frames[i].copied(options.storage)}), expected[i]);
            }
        }

        Session session(chain, {frames[0]}, {"", false, 3});
        for (size_t i = 0; session.info().in_place && i < frames.size(); i++) {
            Picture picture = frames[i];
            session.push_in_place(picture);
            expect_same(label + " in place", picture, expected[i]);
        }
    }
});

const Test backend("/streams/the-backend-is-the-one-asked-for", [] {
    const bool interpreted = g_strcmp0(g_getenv("JITCV_BACKEND"), "interpreter") == 0;
    const Session session("add(1)", {Picture::random("u8", 1, 1)});
    expect(session.info().backend == (interpreted ? JITCV_BACKEND_INTERPRETER : JITCV_BACKEND_LLVM),
           "the backend");
});

const Test in_place("/streams/tone-chains-run-in-place", [] {
    for (const char *name : {"RGB", "I420", "f32"})
        expect(Session("scale(2),clamp(0,255)", {Picture::random(name, 1, 1)}).info().in_place,
               name);
});

const Test fresh_state("/streams/state-starts-afresh", [] {
    for (const char *chain :
         {"expr(prev)", "accumulate(0.5)", "expr(running_min(v))", "expr(running_max(v))"}) {
        Session session(chain, {Picture::random("RGB", 1, 1)});
        unsigned seed = 0;
        for (const cv::Size size : {cv::Size(8, 6), {70, 40}, {40, 70}, {8, 6}}) {
            for (const char *cause : {" after a change of size", " after a flush"}) {
                const Picture first = Picture::random("RGB", size.width, size.height, seed++);
                jitcv_stream_set_frame_number(session.stream.get(), 5);
                expect_same(std::string(chain) + cause, session.push({first}), first);
                if (seed % 2)
                    jitcv_stream_reset(session.stream.get());
            }
        }
    }
});

const Test frame_number("/streams/only-a-flush-restarts-n", [] {
    Session session("expr(n)", {Picture::random("u64", 1, 1)});
    const auto next = [&](size_t width) {
        return session.push({Picture::random("u64", width, 1)}).get(0, 0, 0);
    };
    expect_near("the first n", next(1), 0, 0);
    expect_near("n after a change of size", next(2), 1, 0);
    jitcv_stream_set_frame_number(session.stream.get(), 1ULL << 40);
    expect_near("a large n", next(2), 1ULL << 40, 0);
    jitcv_stream_reset(session.stream.get());
    expect_near("n after a flush", next(2), 0, 0);
});

const Test parameters("/streams/parameters-take-any-value", [] {
    for (const char *name : {"RGB", "GRAY16_LE", "s16"}) {
        const Picture input = Picture::random(name, 131, 3);
        Session session("param(gain=1, bias=0), scale(gain), add(bias)", {input});
        for (const auto &[gain, bias] : {std::pair{2.0, 0.0},
                                         {0.013, 7.3},
                                         {-1.5, 300.0},
                                         {1e12, -1e3},
                                         {0.0, -1e30},
                                         {1.0, 0.0}}) {
            jitcv_stream_set_parameter(session.stream.get(), 0, gain);
            jitcv_stream_set_parameter(session.stream.get(), 1, bias);
            Planes expected = input.planes();
            for (Plane &plane : expected)
                plane = plane * gain + bias;
            expect_planes(describe("a gain of " + show(gain), name, input), session.push({input}),
                          expected, 0);
        }
    }
});

const Test large_sides("/streams/positions-past-16-bits", [] {
    const Picture wide = Picture::random("s32", 70000, 1);
    expect_near("x", run("expr(x*3)", wide).get(0, 69999, 0), 209997, 0);
    expect_near("y", run("expr(y*3)", Picture::random("s32", 1, 70000)).get(0, 0, 69999), 209997,
                0);
    expect_near("x after growing",
                run("resize(70000,1),expr(x*3)", Picture::random("s32", 2, 1)).get(0, 69999, 0),
                209997, 0);
    expect_near("crop", run("crop(69998,0,2,1)", wide).get(0, 1, 0), wide.get(0, 69999, 0), 0);
});

const Test catalog("/streams/every-kernel-has-a-working-example", [] {
    guint count = 0;
    for (const JitcvKernelInfo *kernel; (kernel = jitcv_catalog_get(count)); count++) {
        expect(strstr(kernel->example, kernel->name),
               std::string(kernel->name) + " is in its example");
        for (const char *name : {"NV12", "RGBA64_LE", "GRAY8"})
            run(kernel->example, Picture::random(name, 64, 64));
    }
    expect_near("the count of kernels", count, 44, 0);
});

} // namespace
