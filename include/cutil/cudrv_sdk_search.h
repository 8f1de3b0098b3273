/* The file search of helper_string.h and sdkHelper.h. C++. Not for programs to include. */
#ifndef CUDRV_SDK_SEARCH_H
#define CUDRV_SDK_SEARCH_H

#include <fstream>
#include <string>

#include "cudrv_cut.h"
#include "cudrv_sdk_options.h"

/* Declared here, because shrUtils.h would take MASTER and its kin from the program. */
extern "C" char *shrFindFilePath(const char *name, const char *program);

/* Where the CUDA samples kept their data, seen from up to five directories below. */
inline char *cudrv_find_in_samples(const char *name, const std::string &program)
{
    static const char *const shared[] = {"", "data/", "common/", "common/data/", "Common/data/"};
    static const char *const groups[] = {"src",           "samples",    "Samples",        "0_Simple",
                                         "1_Utilities",   "2_Graphics", "3_Imaging",      "4_Finance",
                                         "5_Simulations", "6_Advanced", "7_CUDALibraries"};
    const size_t shared_count = sizeof shared / sizeof *shared, group_count = sizeof groups / sizeof *groups;
    const std::string file = program.substr(program.find_last_of("/\\") + 1);
    const std::string sample = "/" + file.substr(0, file.rfind(".exe")) + "/";
    for (std::string up; up.size() <= 5 * strlen("../"); up += "../") {
        for (size_t i = 0; i < shared_count + 2 * group_count; ++i) {
            const size_t own = i - shared_count;
            const std::string path =
                up + (i < shared_count ? shared[i] : groups[own / 2] + sample + (own % 2 ? "" : "data/")) +
                name;
            if (std::ifstream(path.c_str()).is_open())
                return cudrv_copy_text(path.c_str());
        }
    }
    return NULL;
}

/* From malloc, or NULL. */
CUDRV_HELPER char *sdkFindFilePath(const char *name, const char *program)
{
    char *path = std::ifstream(name).is_open() ? cudrv_copy_text(name) : shrFindFilePath(name, program);
    if (!path)
        path = cutFindFilePath(name, program);
    return path || !name ? path : cudrv_find_in_samples(name, program ? program : "");
}

#endif
