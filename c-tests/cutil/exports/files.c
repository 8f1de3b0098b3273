/* Data files, images, file search, options and comparisons, as a C program sees them. */

#include "sandbox.h"
#include "cudrv_cores_functions.h"

static void reading_allocates_or_fills(void)
{
    PUT("values", "# 0\n1 2 3");
    double *allocated = NULL;
    unsigned len = 99;
    EXPECT(__func__, cutReadFiled("values", &allocated, &len, false) && len == 3 && allocated[2] == 3);
    free(allocated);

    int own[3] = {7, 7, 7}, *data = own;
    len = 2;
    EXPECT(__func__, !cutReadFilei("values", &data, &len, false) && len == 2 && own[0] == 7);
    EXPECT(__func__,
           complained("cutReadFilei failed\n  cause: values: holds 3 values, but the buffer is for 2"));
    PUT("broken", "1 2\nx");
    len = 3;
    EXPECT(__func__,
           !shrReadFilei("broken", &data, &len, false) && own[0] == 7 && complained("broken: line 2: `x`"));
    EXPECT(__func__, cutReadFilei("values", &data, &len, false) && data == own && own[0] == 1 && own[2] == 3);
}

static void an_array_of_any_length_reads_back(void)
{
    static int written[300000];
    for (int at = 0; at < 300000; at++) {
        written[at] = at;
    }
    for (unsigned count = 0; count <= 300000; count += 150000) {
        int *data = NULL;
        unsigned len = 99;
        EXPECT(__func__,
               cutWriteFilei("values", written, count, false) && cutReadFilei("values", &data, &len, false));
        EXPECT(__func__, data && len == count && memcmp(data, written, count * sizeof *data) == 0);
        free(data);
    }
}

static void written_files_keep_their_format(void)
{
    const double doubles[] = {0.5, 1.0 / 3};
    const unsigned whole[] = {0, 4294967295u};
    unsigned char rgba[] = "abc.def.";
    float grey[] = {0.4f, 0.3f};
    EXPECT(__func__,
           cutWriteFiled("out", doubles, 2, 0.25, false) && holds("out", "# 0.25\n0.5 0.333333 \n"));
    EXPECT(__func__, shrWriteFileui("out", whole, 2, false) && holds("out", "# 0\n0 4294967295 \n"));
    EXPECT(__func__, cutWriteFileb("out", "ab", 2, false) && memcmp(content("out"), "# \0\na b \n", 10) == 0);
    EXPECT(__func__, cutSavePPM4ub("out", rgba, 1, 2) && holds("out", "P6\n1\n2\n255\nabcdef"));
    EXPECT(__func__, cutSavePGMf("out", grey, 2, 1) && holds("out", "P5\n2\n1\n255\nfL"));
    EXPECT(__func__, !cutSavePGMf("out", grey, 0, 1) && holds("out", "P5\n2\n1\n255\nfL"));
}

static void a_failed_save_is_a_failure(void)
{
    unsigned char pixel = 1;
    EXPECT(__func__,
           !cutSavePGMub("absent/a.pgm", &pixel, 1, 1) && complained("absent/a.pgm: cannot be written"));
#ifndef _WIN32
    EXPECT(__func__, !cutSavePGMub("/dev/full", &pixel, 1, 1) && complained("No space left"));
    EXPECT(__func__, !cutWriteFileub("/dev/full", &pixel, 1, false));
#endif
}

static void a_file_is_replaced_by_a_longer_or_a_shorter_one(void)
{
    const int values[] = {1, 22, 333};
    unsigned char pixels[] = "abcd";
    PUT("again", "old");
    EXPECT(__func__, cutWriteFilei("again", values, 3, false) && holds("again", "# 0\n1 22 333 \n"));
    EXPECT(__func__, cutSavePGMub("again", pixels, 4, 1) && holds("again", "P5\n4\n1\n255\nabcd"));
    EXPECT(__func__, cutWriteFilei("again", values, 0, false) && holds("again", "# 0\n\n"));
    EXPECT(__func__, cutWriteFilei(NOWHERE, values, 3, false));
}

static void a_wild_length_is_refused(void)
{
    const float values[] = {1};
    EXPECT(__func__, !cutWriteFilef("wild", values, -1u, 0, false) && access("wild", F_OK) != 0);
    EXPECT(__func__, complained("outside the program's memory"));
}

static void each_loader_treats_a_buffer_as_its_original_did(void)
{
    PUT("grey", "P5\n2 1\n255\n3\xff");
    PUT("colour", "P6\n2 1\n255\nabcdef");
    unsigned char own[8] = {0}, *data = own;
    unsigned w = 9, h = 9;
    EXPECT(__func__, !cutLoadPGMub("grey", &data, &w, &h) && w == 9 &&
                         complained("is 2 x 1, but the buffer is for 9 x 9"));
    EXPECT(__func__,
           shrLoadPPM4ub("colour", &data, &w, &h) && data == own && memcmp(own, "abc\0def", 8) == 0);
    EXPECT(__func__, cutLoadPGMub("grey", &data, &w, &h) && data == own && own[0] == '3');
    EXPECT(__func__, !cutLoadPGMub("colour", &data, &w, &h) && complained("colour image"));
    EXPECT(__func__,
           cutLoadPPM4ub("grey", &data, &w, &h) && data != own && memcmp(data, "333\0\xff\xff\xff", 8) == 0);
    cutFree(data);

    data = NULL;
    EXPECT(__func__, cutLoadPGMub("colour", &data, &w, &h) && memcmp(data, "abcdef", 6) == 0);
    cutFree(data);
    data = NULL;
    EXPECT(__func__, cutLoadPPMub("grey", &data, &w, &h) && memcmp(data, "3\xff\0\0\0", 6) == 0);
    cutFree(data);

    float floats[2], *scaled = floats;
    w = h = 9;
    EXPECT(__func__,
           cutLoadPGMf("grey", &scaled, &w, &h) && w == 2 && h == 1 && floats[0] == 0.2f && floats[1] == 1);
}

static void a_raw_file_must_be_long_enough(void)
{
    PUT("raw", "abc");
    unsigned char *data = shrLoadRawFile("raw", 2);
    EXPECT(__func__, data && memcmp(data, "ab", 2) == 0);
    shrFree(data);
    EXPECT(__func__, !shrLoadRawFile("raw", 4) && complained("raw: has 3 bytes, but 4"));
}

static int is_path(char *found, const char *expected)
{
    const int same = found && strcmp(found, expected) == 0;
    free(found);
    return same;
}

static void files_are_found_where_the_sdk_kept_them(void)
{
    const char *directories[] = {"data",  "C",         "C/bin",         "C/bin/linux", "C/bin/linux/release",
                                 "C/src", "C/src/app", "C/src/app/data"};
    for (size_t at = 0; at < sizeof directories / sizeof *directories; at++) {
        EXPECT(__func__, mkdir(directories[at], 0700) == 0);
    }
    PUT("here", "");
    PUT("data/near", "");
    PUT("C/src/app/data/far", "");
    EXPECT(__func__, is_path(cutFindFilePath("near", NULL), "data/near"));
    EXPECT(__func__, is_path(cutFindFilePath("far", "C/bin/linux/release/app"),
                             "C/bin/linux/release/../../../src/app/data/far"));
    EXPECT(__func__, !cutFindFilePath("here", "app") && is_path(shrFindFilePath("here", NULL), "./here"));

    char path[100];
    EXPECT(__func__, chdir("C/bin/linux/release") == 0);
    EXPECT(__func__, is_path(cutFindFilePath("far", "app"), "../../../src/app/data/far"));
    EXPECT(__func__, is_path(shrFindFilePath("far", "./app"), "../../../src/app/data/far") &&
                         !shrFindFilePath("far", NULL));
    EXPECT(__func__, cutFindFile(path, "C", "far") && strcmp(path, "../../../src/app/data/far") == 0);
    EXPECT(__func__, cutFindDir(path, "C", "app") && strcmp(path, "../../../src/app") == 0);
    EXPECT(__func__, !cutFindFile(path, "C", "app") && !cutFindFile(path, "C", "near") &&
                         !cutFindDir(path, "absent", "app"));
    EXPECT(__func__, chdir(sandbox) == 0);
}

static void a_name_need_not_be_ascii(void)
{
    const int written = 7;
    int *read = NULL;
    unsigned len = 0;
    mkdir("data", 0700);
    EXPECT(__func__, cutWriteFilei("data/\xe6\x97\xa5", &written, 1, false));
    EXPECT(__func__, is_path(cutFindFilePath("\xe6\x97\xa5", NULL), "data/\xe6\x97\xa5"));
    /* This one is not UTF-8. On Windows it is in the ANSI code page, which fopen takes. */
    PUT("data/\xe9t\xe9", "8");
    EXPECT(__func__, is_path(cutFindFilePath("\xe9t\xe9", NULL), "data/\xe9t\xe9"));
    EXPECT(__func__, cutReadFilei("data/\xe9t\xe9", &read, &len, false) && *read == 8);
    cutFree(read);
#ifdef _WIN32
    EXPECT(__func__, _wremove(L"data/\x65e5") == 0);
#endif
}

static void an_absent_option_leaves_the_default(void)
{
    const char *argv[] = {"-self", "input", "-n=5", "-bad=5x", "-list=a,bc", "-past"};
    int number = 7;
    EXPECT(__func__, !cutGetCmdLineArgumenti(5, argv, "absent", &number) && !complained("absent"));
    EXPECT(__func__,
           !cutGetCmdLineArgumenti(5, argv, "bad", &number) && number == 7 && complained("-bad is `5x`"));
    EXPECT(__func__, cutGetCmdLineArgumenti(5, argv, "n", &number) && number == 5);
    EXPECT(__func__, !cutCheckCmdLineFlag(5, argv, "self") && !cutCheckCmdLineFlag(5, argv, "past"));
    EXPECT(__func__, !cutCheckCmdLineFlag(0, NULL, "n") && !complained("NULL"));

    char *text = NULL;
    unsigned len = 0;
    EXPECT(__func__, cutGetCmdLineArgumentListstr(5, argv, "list", &text, &len) && len == 2 &&
                         memcmp(text, "a\0bc", 5) == 0);
    free(text);
    EXPECT(__func__, cutGetCmdLineArgumentstr(5, argv, "n", &text) && is_path(text, "5"));
    EXPECT(__func__, !cutGetCmdLineArgumentstr(5, argv, "absent", &text) && !text);
}

static void comparisons_print_their_counts(void)
{
    const float reference[] = {1, 2, 3, 4}, data[] = {1, 2, 3, 5};
    const unsigned five = 5, four = 4;
    EXPECT(__func__, !cutComparef(reference, data, 4) && cutComparefe(reference, data, 4, 1));
    EXPECT(__func__, cutCompareuit(&five, &four, 1, 1, 0) && shrDiffArray(reference, data, 4) == 1);
    EXPECT(__func__, !cutComparefet(reference, data, 4, 1, 0) && cutComparefet(reference, data, 4, 1, 0.5f));
    EXPECT(__func__, !shrCompareuit(&five, &four, 1, 1, 0));
    EXPECT(__func__, holds("stdout", "total # of errors = 1\n25.00(%) of bytes mismatched (count=1)\n"
                                     "\n    Total # of errors = 1\n"));

    PUT("a", "P6\n2 1\n255\nabcdef");
    PUT("b", "P6\n2 1\n255\nabcdez");
    PUT("tall", "P6\n1 2\n255\nabcdef");
    /* One of eight bytes differs: the fourth of each pixel counts. */
    EXPECT(__func__, cutComparePPM("a", "b", 1, 0.13f, false) && !cutComparePPM("a", "b", 1, 0.125f, false));
    EXPECT(__func__, !cutComparePPM("a", "tall", 1, 0, false) && complained("tall has 1 x 2"));
}

static void small_helpers(void)
{
    float filled[2];
    srand(1);
    shrFillArray(filled, 2);
    srand(1);
    EXPECT(__func__,
           filled[0] == (float)rand() / (float)RAND_MAX && filled[1] == (float)rand() / (float)RAND_MAX);
    EXPECT(__func__,
           shrRoundUp(4, 0) == 0 && shrRoundUp(4, 5) == 8 && shrRoundUp(2, 2147483647) == 2147483648u);
    EXPECT(__func__,
           shrDeltaT(2) == 0 && shrDeltaT(2) >= 0 && shrDeltaT(3) == -9999 && shrDeltaT(-1) == -9999);
    EXPECT(__func__,
           cutCheckCondition(2, "f.c", 3) && !cutCheckCondition(0, "f.c", 4) && complained("f.c:4"));
    EXPECT(__func__, cutCoresPerSM(2, 1) == 48 && cutCoresPerSM(7, 5) == 64 && cutCoresPerSM(8, 0) == 64);
    EXPECT(__func__, cutCoresPerSM(8, 6) == 128 && cutCoresPerSM(9, 0) == 128 && cutCoresPerSM(99, 0) == 128);
}

int main(void)
{
    begin();
    run(reading_allocates_or_fills);
    run(an_array_of_any_length_reads_back);
    run(written_files_keep_their_format);
    run(a_failed_save_is_a_failure);
    run(a_file_is_replaced_by_a_longer_or_a_shorter_one);
    run(a_wild_length_is_refused);
    run(each_loader_treats_a_buffer_as_its_original_did);
    run(a_raw_file_must_be_long_enough);
    run(files_are_found_where_the_sdk_kept_them);
    run(a_name_need_not_be_ascii);
    run(an_absent_option_leaves_the_default);
    run(comparisons_print_their_counts);
    run(small_helpers);
    return end();
}
