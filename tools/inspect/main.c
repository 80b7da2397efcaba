/* jitcv-inspect: lists the kernels, checks a chain, and prints its plan and code. */
#include "caps/choice.h"
#include "catalog.h"

#include <jitcv/stream.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char *format;
    char *output;
    char *cpu;
    char *location;
    gboolean batched;
    gboolean ir;
    gboolean assembly;
    gboolean markdown;
} Options;

static JitcvType type_named(const char *name)
{
    for (JitcvType type = JITCV_U1; type <= JITCV_F64; type++)
        if (jitcv_type_name(type) && g_ascii_strcasecmp(jitcv_type_name(type), name) == 0)
            return type;
    return 0;
}

/* A video format, or a matrix as TYPE[:CHANNELS[:nchw]]. */
static gboolean read_format(const char *text, JitcvLayout *layout, const GstJitcvFormat **format,
                            GError **error)
{
    for (guint i = 0; (*format = gst_jitcv_format_get(i)); i++) {
        if (g_ascii_strcasecmp((*format)->info->name, text) == 0) {
            *layout = (*format)->layout;
            return TRUE;
        }
    }
    g_auto(GStrv) parts = g_strsplit(text, ":", 3);
    const guint n = g_strv_length(parts);
    guint64 channels = 1;
    layout->type = n ? type_named(parts[0]) : 0;
    layout->planar = n > 2 && strcmp(parts[2], "nchw") == 0;
    if (!layout->type ||
        (n > 1 &&
         !g_ascii_string_to_unsigned(parts[1], 10, 1, JITCV_MAX_CHANNELS, &channels, NULL)) ||
        (n > 2 && !layout->planar && strcmp(parts[2], "nhwc") != 0)) {
        g_set_error(error, JITCV_ERROR, JITCV_ERROR_ARGUMENT,
                    "'%s' is neither a video format that jitcv takes, such as NV12, nor a matrix, "
                    "such as f32, u8:3 or f32:3:nchw",
                    text);
        return FALSE;
    }
    layout->channels = (guint)channels;
    return TRUE;
}

static void print_types(const char *input, const JitcvLayout *output, const GstJitcvFormat *format)
{
    if (format)
        printf("input: %s\noutput: %s\n", input, format->info->name);
    else
        printf("input: %s\noutput: tensor of %s, %u channel%s, %s\n", input,
               jitcv_type_name(output->type), output->channels, output->channels == 1 ? "" : "s",
               output->planar ? "nchw" : "nhwc");
}

static gboolean inspect(const Options *options, const char *text, gssize length, GError **error)
{
    const char *name = options->format ? options->format : "RGB";
    g_autoptr(JitcvChain) chain = jitcv_chain_parse(text, length, error);
    JitcvSignature signature = {JITCV_MAX_INPUTS, .batched = options->batched};
    const GstJitcvFormat *input = NULL;
    if (!chain || !read_format(name, &signature.inputs[0], &input, error))
        return FALSE;
    for (guint i = 1; i < JITCV_MAX_INPUTS; i++)
        signature.inputs[i] = signature.inputs[0];
    signature.keep_video_type = input != NULL;
    JitcvResult result;
    if (!jitcv_chain_infer(chain, &signature, &result, error))
        return FALSE;
    const GstJitcvFormat *format =
        gst_jitcv_result_is_tensor(&result) ? NULL : gst_jitcv_choose_format(input, &result, NULL);
    JitcvLayout output = options->output ? (JitcvLayout){0}
                         : format        ? format->layout
                                         : result.plain;
    if (options->output && !read_format(options->output, &output, &format, error))
        return FALSE;

    const JitcvListing listing = options->ir         ? JITCV_LISTING_IR
                                 : options->assembly ? JITCV_LISTING_ASSEMBLY
                                                     : JITCV_LISTING_PLAN;
    g_autofree char *code =
        jitcv_chain_list(chain, &signature, &output, listing, options->cpu, error);
    g_autoptr(JitcvStream) stream =
        code ? jitcv_stream_new(chain, &signature, &output, error) : NULL;
    if (!stream)
        return FALSE;
    if (jitcv_stream_info(stream)->warning)
        fprintf(stderr, "warning: %s\n", jitcv_stream_info(stream)->warning);
    if (listing == JITCV_LISTING_PLAN)
        print_types(input ? input->info->name : name, &output, format);
    fputs(code, stdout);
    return TRUE;
}

static gboolean refuse(const char *reason, GError **error)
{
    g_set_error_literal(error, JITCV_ERROR, JITCV_ERROR_ARGUMENT, reason);
    return FALSE;
}

static gboolean run(const Options *options, int argc, char **argv, GError **error)
{
    g_autofree char *text = NULL;
    gsize length = 0;
    if (argc > (options->location ? 1 : 2))
        return refuse("give one chain, in quotes if it has spaces", error);
    if (options->ir && options->assembly)
        return refuse("give --ir or --asm, not both", error);
    if (options->location)
        return g_file_get_contents(options->location, &text, &length, error) &&
               inspect(options, text, (gssize)length, error);
    if (argc == 2)
        return inspect(options, argv[1], -1, error);
    if (options->ir || options->assembly || options->format || options->output)
        return refuse("give a chain, or --location and a file", error);
    text = describe_kernels(options->markdown);
    fputs(text, stdout);
    return TRUE;
}

int main(int argc, char **argv)
{
    static Options options;
    setlocale(LC_CTYPE, ""); /* or GLib's help has question marks for punctuation */
    const GOptionEntry entries[] = {
        {"format", 'f', 0, G_OPTION_ARG_STRING, &options.format,
         "The input: a video format (default RGB), or TYPE[:CHANNELS[:nchw]]", "FORMAT"},
        {"output", 'o', 0, G_OPTION_ARG_STRING, &options.output,
         "The output, if downstream would ask for one", "FORMAT"},
        {"location", 'l', 0, G_OPTION_ARG_FILENAME, &options.location, "Read the chain from a file",
         "FILE"},
        {"batched", 'b', 0, G_OPTION_ARG_NONE, &options.batched, "Frames come in batches", NULL},
        {"ir", 0, 0, G_OPTION_ARG_NONE, &options.ir, "Print LLVM IR", NULL},
        {"asm", 0, 0, G_OPTION_ARG_NONE, &options.assembly, "Print assembly", NULL},
        {"cpu", 0, 0, G_OPTION_ARG_STRING, &options.cpu, "A value of JITCV_CPU, or aarch64", "CPU"},
        {"markdown", 0, 0, G_OPTION_ARG_NONE, &options.markdown,
         "List the kernels as the reference page", NULL},
        {NULL},
    };
    g_autoptr(GOptionContext) context = g_option_context_new("[CHAIN]");
    g_autoptr(GError) error = NULL;
    /* The table of video formats needs GStreamer's types, and none of its plugins. */
    g_setenv("GST_REGISTRY_DISABLE", "yes", TRUE);
    gst_init(NULL, NULL);
    g_option_context_set_summary(
        context, "Lists jitcv's kernels, or checks a chain and prints its plan or code.");
    g_option_context_add_main_entries(context, entries, NULL);
    if (g_option_context_parse(context, &argc, &argv, &error) && run(&options, argc, argv, &error))
        return EXIT_SUCCESS;
    fprintf(stderr, "error: %s\n", error->message);
    return EXIT_FAILURE;
}
