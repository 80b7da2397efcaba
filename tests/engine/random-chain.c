#include "random-chain.h"

/* A rule is choices between bars. In one, "@x" stands for a choice from the rule with that letter.
 */
/* NOLINTBEGIN(bugprone-suspicious-missing-comma) */
static const char *const rules[128] = {
    ['S'] = "@T|@T|@T|@T|expr(@E@O)|expr(@E@O)|@C|@G|@N|@N|@M",
    ['T'] = "scale(@A@O)|scale(@K)|add(@A@O)|clamp(@k,200@O)|clamp(min=@A)|abs|square|pow(@K)|cast("
            "@Y)|cast(u8)|quantize(@K,@k)|"
            "gamma(@P)|invert|threshold(@A)|absdiff(@A)|normalize(@A,@P)|scale([@K,@K,@K])|lut([@K,"
            "@k,@k,@K,9])|"
            "scale(1/"
            "8),lut([7,200,3,9,1,0,255,8,6,5,4,90,3,2,1,0,44,17,300,2])|colormap(turbo)|blend(@V,@"
            "K)|absdiff(@V)|"
            "scale(1/"
            "peak),pow(@P),scale(peak)|scale(@K),add(@k)|lut([p,q,3])|clamp(p*9,q*60)|expr(v*(1-(x*"
            "x+y*y/3)/(width*90)))",
    ['C'] = "rgb|gray|yuv|yuv|bitdepth(8)|bitdepth(10)|bitdepth(16)|bitdepth(f32)|bitdepth(f16)|"
            "channels(bgr)|channels(g)|"
            "channels(yuv)|channels(rgba)|channels([c1,c0])|tensor|tensor(nchw)|argmax",
    ['G'] = "resize(@Z,@Z,@R)|resize(width*@P,height*@P,@R)|letterbox(@Z,@Z,@k,@R)|letterbox(@Z,@Z,"
            "[9,80,200])|"
            "crop(floor(width/3),floor(height/3),ceil(width/2),ceil(height/"
            "2))|crop(p*3,q,ceil(width*0.7),ceil(height*0.7))",
    ['N'] = "blur(@W)|gaussian(@W)|gaussian(@W,@P)|erode(@W)|dilate(@W@O)|median(3)|median(5)|"
            "sobel|sobel(x)|sharpen(@K)|"
            "convolve([[@k,@k,@k],[@k,@K,@k],[@k,@k,@k]],@P)|convolve([[1,2,1],[2,4,2],[1,2,1]],16)"
            "|convolve([@L,@L,@L,@L,@L])",
    ['M'] = "stretch|stretch(clip=5)|stretch(0,1000,where=v>9)|accumulate(@K)|measure(m=@F)|@D|@D("
            "channels=false)|@D(over=@X)|"
            "@D(over=[@X,@X])|count(@E>@E)",
    ['D'] = "sum|mean|min|max",
    ['X'] = "rows|columns|channels|frames",
    ['L'] = "[@k,@k,1,@k,@k,2,@k]",
    ['W'] = "1|3|3|3|5|5|7|9|15|31",
    ['R'] = "nearest|linear|linear|area|antialias",
    ['Z'] = "1|2|7|16|33|70",
    ['Y'] = "u1|u8|u16|u32|u64|s8|s16|s32|s64|f16|f32|f64",
    ['O'] = "||||||,on=all|,on=a|,on=g|,on=rb|,on=y|,on=uv|,on=c0",
    ['A'] = "@K|@K|@K|@k|@k|@E",
    ['K'] = "@k|@P|@P|-@P|p|q",
    ['P'] = "0.5|1.5|1.37|0.9|2.2|0.45|1.1|2|3|0.25|p",
    ['k'] = "0|1|-1|2|3|-7|12|25|100|-128|199",
    ['V'] = "v|v|v|v|v|prev|in1|in0|v.r|v.g|v.a|v.y|v.c1|in1.y|v[@d,@d]|v.b[@d,0]|prev[0,@d]",
    ['d'] = "0|1|-1|2|-5",
    ['F'] = "frame_sum(@V)|frame_mean(@V)|frame_min(@V)|frame_max(@V,where=@V<@k)|frame_stddev(@V)|"
            "frame_percentile(@V,30)",
    /* An expression that is deep enough is one of these. */
    ['l'] = "@V|@V|@V|@K|@K|x|y|width|n|peak|black|1000003|0x7fffffffffff|inf|1e-3",
    ['E'] = "@l|(@E@B@E)|(@E@B@E)|(@E@B@E)|(@E@B@E)|@U(@E)|(@E?@E:@E)|min(@E,@E)|max(@E,@E)|clamp(@"
            "E,@k,@E)|@F|"
            "running_mean(@E,0.25)|running_max(@E)|(@E)^@K|abs(@V-@V)",
    ['B'] = "+|+|-|-|*|*|/|%|<|<=|>|==|!=|&&",
    ['U'] = "abs|sqrt|exp|log|log10|sin|cos|floor|ceil|round|-|!",
};
/* NOLINTEND(bugprone-suspicious-missing-comma) */

enum {
    DEEPEST = 3
};

static void expand(GString *out, GRand *random, char name, guint depth)
{
    g_auto(GStrv) choices =
        g_strsplit(rules[name == 'E' && depth > DEEPEST ? 'l' : (guchar)name], "|", -1);
    for (const char *at = choices[g_rand_int_range(random, 0, (gint32)g_strv_length(choices))]; *at;
         at++) {
        if (*at == '@')
            expand(out, random, *++at, depth + (name == 'E' || name == 'A'));
        else
            g_string_append_c(out, *at);
    }
}

char *random_chain(GRand *random)
{
    GString *out = g_string_new("param(p=1.25,q=2)");
    for (gint steps = g_rand_int_range(random, 1, 5); steps > 0; steps--)
        expand(g_string_append_c(out, ','), random, 'S', 1);
    return g_string_free(out, FALSE);
}
