/* sdkHelper.h, helper_functions.h and stopwatch.h, which put other names on cutil's functions. */
class StopWatchInterface;

#include <helper_functions.h>
#include <sdkHelper.h>
#include <stopwatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../harness.h"

static void timers()
{
    StopWatchInterface *timer = NULL;
    EXPECT("a timer that was never created reads 0", sdkStartTimer(&timer) && sdkGetTimerValue(&timer) == 0);
    sdkCreateTimer(&timer);
    const unsigned name = StopWatch::create();
    StopWatchC &watch = StopWatch::get(name);
    for (int lap = 0; lap < 2; ++lap) {
        sdkStartTimer(&timer), watch.start();
        usleep(1000);
        sdkStopTimer(&timer), watch.stop();
    }
    EXPECT("both kinds add up their laps",
           sdkGetTimerValue(&timer) >= 2 && sdkGetAverageTimerValue(&timer) < timer->getTime() &&
               watch.getAverageTime() >= 1 && watch.getTime() == cutGetTimerValue(name));
    sdkResetTimer(&timer), watch.reset();
    EXPECT("and reset", sdkGetTimerValue(&timer) == 0 && StopWatch::get(name).getTime() == 0);
    StopWatch::destroy(name);
    EXPECT("deleting clears the pointer", sdkDeleteTimer(&timer) && !timer);
}

template <class T> static bool file_reads_back(const char *path, T value)
{
    T *data = NULL;
    unsigned count = 0;
    const bool same = sdkWriteFile(path, &value, 1, 0.0f, false) && sdkReadFile(path, &data, &count, false) &&
                      count == 1 && *data == value;
    free(data);
    return same;
}

template <class T> static bool image_reads_back(const char *path, T value)
{
    T *data = NULL;
    unsigned width = 0, height = 0;
    const bool same =
        sdkSavePGM(path, &value, 1, 1) && sdkLoadPGM<T>(path, &data, &width, &height) && *data == value;
    free(data);
    return same;
}

static void files()
{
    char path[] = "/tmp/cudrv-helpers-XXXXXX";
    close(mkstemp(path));
    EXPECT("data files of each type", file_reads_back(path, 1.5f) && file_reads_back(path, 0.25) &&
                                          file_reads_back(path, -3) && file_reads_back(path, 3u) &&
                                          file_reads_back(path, 'c') &&
                                          file_reads_back<unsigned char>(path, 'c'));
    EXPECT("images of each type", image_reads_back(path, 1.0f) && image_reads_back(path, 9u) &&
                                      image_reads_back<unsigned short>(path, 9) &&
                                      image_reads_back<unsigned char>(path, 9) &&
                                      sdkComparePGM(path, path, 0, 0, false));

    unsigned char pixel[] = {1, 2, 3, 0}, *loaded = NULL;
    unsigned width = 0, height = 0;
    EXPECT("colour images",
           sdkSavePPM4ub(path, pixel, 1, 1) && sdkLoadPPM4(path, &loaded, &width, &height) && loaded[2] == 3);
    free(loaded);

    const std::string brighter = std::string(path) + ".ppm";
    pixel[0] += 10;
    sdkSavePPM4ub(brighter.c_str(), pixel, 1, 1);
    EXPECT("images may differ by epsilon itself", sdkComparePPM(path, brighter.c_str(), 10, 0, false) &&
                                                      !sdkComparePPM(path, brighter.c_str(), 9.5f, 0, false));
    unlink(brighter.c_str());

    char *above = chdir("/usr") == 0 ? sdkFindFilePath(path + 1, NULL) : NULL;
    EXPECT("a file is found in the directory above", above && above == ".." + std::string(path));
    free(above);

    char *found = sdkFindFilePath(path, NULL);
    unlink(path);
    EXPECT("a file is found where it is named",
           found && strcmp(found, path) == 0 && !sdkFindFilePath(path, NULL));
    free(found);
}

static void binary_files()
{
    char root[] = "/tmp/cudrv-helpers-XXXXXX";
    const char *const directories[] = {"3_Imaging", "3_Imaging/blur", "3_Imaging/blur/data", "bin"};
    bool made = mkdtemp(root) && chdir(root) == 0;
    for (const char *directory : directories)
        made = made && mkdir(directory, 0700) == 0;
    if (!EXPECT("a tree like that of the samples", made && chdir("bin") == 0))
        return;

    const char *const reference = "../3_Imaging/blur/data/gold.bin";
    const unsigned gold[] = {1, 2, 3}, mine[] = {1, 2, 5};
    sdkDumpBin(gold, sizeof gold, reference);
    sdkDumpBin(mine, sizeof mine, "mine.bin");
    EXPECT("a dump is compared with the sample's reference",
           sdkCompareBin2BinUint("mine.bin", "gold.bin", 3, 2, 0, "./blur") &&
               !sdkCompareBin2BinUint("mine.bin", "gold.bin", 3, 1, 0, "./blur") &&
               sdkCompareBin2BinFloat("mine.bin", "gold.bin", 3, 0, 0, "./blur"));
    EXPECT("a short or missing file fails",
           !sdkCompareBin2BinUint("mine.bin", "gold.bin", 4, 9, 0, "./blur") &&
               !sdkCompareBin2BinUint("mine.bin", "gold.bin", 3, 9, 0, "./sharpen"));

    unsigned *blocks[2] = {}, count = 0;
    EXPECT("the last block may be short", sdkReadFileBlocks("mine.bin", blocks, &count, 1, 8, false) &&
                                              count == 1 && *blocks[1] == 5 &&
                                              !sdkReadFileBlocks("none.bin", blocks, &count, 0, 8, false));
    free(blocks[1]);

    remove(reference), remove("mine.bin");
    for (size_t i = COUNT(directories); i-- > 0;)
        remove((root + std::string("/") + directories[i]).c_str());
    remove(root);
}

static void options_of_the_samples()
{
    const char *argv[] = {"program", "input.txt",    "--Width=3", "height=4",
                          "-n5",     "-numbodies=6", "-width=7x", "-cpu"};
    const int argc = COUNT(argv);
    EXPECT("any case, any number of dashes, and the last one wins",
           getCmdLineArgumentInt(3, argv, "width") == 3 && getCmdLineArgumentInt(argc, argv, "width=") == 7 &&
               getCmdLineArgumentInt(argc, argv, "height") == 4);
    EXPECT("a name is matched whole, or before a number", getCmdLineArgumentInt(argc, argv, "n") == 5 &&
                                                              !checkCmdLineFlag(argc, argv, "num") &&
                                                              checkCmdLineFlag(argc, argv, "CPU"));

    unsigned bodies = 0, absent = 9;
    char name[] = "a.b.pgm", *extension = NULL;
    EXPECT("an absent value is left alone",
           getCmdLineArgumentValue(argc, argv, "numbodies", &bodies) && bodies == 6 &&
               !getCmdLineArgumentValue(argc, argv, "m", &absent) && absent == 9);
    EXPECT("extensions and delimiters", getFileExtension(name, &extension) == 4 && extension == name + 4 &&
                                            stringRemoveDelimiter('-', "--cpu") == 2);
}

int main()
{
    timers();
    files();
    binary_files();
    options_of_the_samples();

    const char *argv[] = {"program", "-n=12", "--scale=0.5", "-file=a.pgm"};
    char *file = NULL;
    EXPECT("options", checkCmdLineFlag(4, argv, "n") && getCmdLineArgumentInt(4, argv, "n") == 12 &&
                          getCmdLineArgumentInt(4, argv, "m") == 0 &&
                          getCmdLineArgumentFloat(4, argv, "scale") == 0.5f &&
                          getCmdLineArgumentString(4, argv, "file", &file) && strcmp(file, "a.pgm") == 0);
    free(file);

    const float reference[] = {1, 2, 3, 4}, data[] = {1, 2, 3.5f, NAN};
    EXPECT("compareData counts mismatches, NaN among them",
           compareData(reference, data, 3, 0.5f, 0) && !compareData(reference, data, 4, 0.5f, 0) &&
               compareData(reference, data, 4, 0.5f, 0.3f) && !compareData(reference, data, 4, 0.1f, 0.5f));
    EXPECT("compareDataAsFloatThreshold excludes its bound",
           !compareDataAsFloatThreshold(reference, data, 3, 0.5f, 0) &&
               compareDataAsFloatThreshold(reference, data, 3, 0.51f, 0) &&
               compareDataAsFloatThreshold(reference, data, 2, 0.0f, 0));
    EXPECT("the cores table comes along", _ConvertSMVer2Cores(9, 0) == 128);
    EXPECT("abs of an unsigned difference is C's", abs(2u - 5u) == 3 && abs(2ul - 5ul) == 3 && abs(7u) == 7);
    return failures != 0;
}
