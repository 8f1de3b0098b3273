/* A mistake with an image, a link or a name in each scene: loading SCENE [ARGUMENT]. */
#include "plain.h"

static CUresult load_file(void)
{
    return cuModuleLoad(&module, argument);
}

static CUresult load_data(void)
{
    return cuModuleLoadData(&module, read_all(argument));
}

static CUresult look_up_in_library(void)
{
    CUlibrary library;
    CUkernel found;
    char *image = read_all(argument);
    const CUresult code = cuLibraryLoadData(&library, image, NULL, NULL, 0, NULL, NULL, 0);
    free(image);
    return code ? code : cuLibraryGetKernel(&found, library, "k");
}

/* It checks nothing, and so ends well with no kernel run. */
static CUresult ignore_missing_code(void)
{
    CUlibrary library;
    CUkernel found = NULL;
    MUST(cuLibraryLoadData(&library, read_all(argument), NULL, NULL, 0, NULL, NULL, 0));
    cuLibraryGetKernel(&found, library, "k");
    launch_in(NULL, (CUfunction)found, buffer);
    return cuCtxSynchronize();
}

static CUresult null_image(void)
{
    return cuModuleLoadData(&module, NULL);
}

static CUresult text_as_path(void)
{
    return cuModuleLoad(&module, PTX_HEAD ".visible .entry k()\n{\nret;\n}\n");
}

static CUresult look_up(void)
{
    return cuModuleGetFunction(&blur, module, argument);
}

static CUresult look_up_global(void)
{
    return cuModuleGetGlobal(&buffer, NULL, module, argument);
}

static CUresult look_up_unlinked(void)
{
    MUST(cuModuleLoad(&module, argument));
    return cuModuleGetFunction(&blur, module, "_Z10needs_linkPi");
}

static CUresult empty_image(void)
{
    return cuModuleLoadData(&module, "");
}

/* What NVRTC makes of a template that nobody has instantiated. */
static CUresult look_up_in_nothing(void)
{
    MUST(cuModuleLoadData(&module, PTX_HEAD));
    return cuModuleGetFunction(&blur, module, "scale<float>");
}

static CUresult junk_after_ptx(void)
{
    return cuModuleLoadData(&module, PTX_HEAD ".visible .entry k()\n{\nret;\n}\n\x9c\x41\x01");
}

static CUresult edge_after_ptx(void)
{
    return cuModuleLoadData(&module, memcpy(at_the_edge(sizeof kernels - 1), kernels, sizeof kernels - 1));
}

static CUresult link_twice(void)
{
    static char unit[] = PTX_HEAD ".visible .func helper()\n{\nret;\n}\n";
    CUlinkState link;
    void *cubin;
    size_t size;
    MUST(cuLinkCreate(0, NULL, NULL, &link));
    MUST(cuLinkAddData(link, CU_JIT_INPUT_PTX, unit, sizeof unit, "first.ptx", 0, NULL, NULL));
    const CUresult code =
        cuLinkAddData(link, CU_JIT_INPUT_PTX, unit, sizeof unit, "second.ptx", 0, NULL, NULL);
    return code ? code : cuLinkComplete(link, &cubin, &size);
}

static CUresult link_file(void)
{
    CUlinkState link;
    void *cubin;
    size_t size;
    MUST(cuLinkCreate(0, NULL, NULL, &link));
    MUST(cuLinkAddFile(link, CU_JIT_INPUT_PTX, argument, 0, NULL, NULL));
    return cuLinkComplete(link, &cubin, &size);
}

int main(int argc, char **argv)
{
    static const struct scene scenes[] = {
        SCENE(load_file),
        SCENE(load_data),
        SCENE(look_up_in_library),
        SCENE(ignore_missing_code),
        SCENE(null_image),
        SCENE(text_as_path),
        SCENE(look_up),
        SCENE(look_up_global),
        SCENE(look_up_unlinked),
        SCENE(empty_image),
        SCENE(look_up_in_nothing),
        SCENE(junk_after_ptx),
        SCENE(edge_after_ptx),
        SCENE(link_twice),
        SCENE(link_file),
    };
    (void)argc;
    return play(scenes, sizeof scenes / sizeof *scenes, argv);
}
