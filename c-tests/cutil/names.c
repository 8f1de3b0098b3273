/* Uses every name that cutil.h, shrUtils.h and multithreading.h give a C program, with no CUDA
 * header. It is compiled as C and as C++, and linked, so a name without a definition shows too. */
#include <cutil.h>
#include <multithreading.h>
#include <shrQATest.h>
#include <shrUtils.h>

/* With and without `verbose`. */
#define REAL_FILES(prefix, suffix, T)                                                                        \
    {                                                                                                        \
        T *data = NULL;                                                                                      \
        prefix##ReadFile##suffix(name, &data, &count), prefix##ReadFile##suffix(name, &data, &count, true);  \
        prefix##WriteFile##suffix(name, data, count, 0.1f),                                                  \
            prefix##WriteFile##suffix(name, data, count, 0.1f, true);                                        \
    }
#define INTEGER_FILES(prefix, suffix, T)                                                                     \
    {                                                                                                        \
        T *data = NULL;                                                                                      \
        prefix##ReadFile##suffix(name, &data, &count), prefix##ReadFile##suffix(name, &data, &count, true);  \
        prefix##WriteFile##suffix(name, data, count), prefix##WriteFile##suffix(name, data, count, true);    \
    }
#define IMAGES(prefix, kind, T)                                                                              \
    {                                                                                                        \
        T *data = NULL;                                                                                      \
        prefix##Load##kind(name, &data, &count, &count), prefix##Save##kind(name, data, count, count);       \
    }
#define BOTH_LIBRARIES(prefix)                                                                               \
    REAL_FILES(prefix, f, float)                                                                             \
    REAL_FILES(prefix, d, double)                                                                            \
    INTEGER_FILES(prefix, i, int)                                                                            \
    INTEGER_FILES(prefix, ui, unsigned)                                                                      \
    INTEGER_FILES(prefix, b, char)                                                                           \
    INTEGER_FILES(prefix, ub, unsigned char)                                                                 \
    IMAGES(prefix, PGMub, unsigned char)                                                                     \
    IMAGES(prefix, PPM4ub, unsigned char)                                                                    \
    prefix##Comparef(&real, &real, 1), prefix##Comparefe(&real, &real, 1, 0),                                \
        prefix##Comparefet(&real, &real, 1, 0, 0);                                                           \
    prefix##Compareub(&byte, &byte, 1), prefix##Compareube(&byte, &byte, 1, 0),                              \
        prefix##Compareubt(&byte, &byte, 1, 0, 0);                                                           \
    prefix##Comparei(&whole, &whole, 1), prefix##Compareuit(&count, &count, 1, 0, 0);                        \
    prefix##CompareL2fe(&real, &real, 1, 0), prefix##ComparePPM(name, name, 0, 0);                           \
    prefix##CheckCmdLineFlag(argc, argv, name), prefix##GetCmdLineArgumenti(argc, argv, name, &whole);       \
    prefix##GetCmdLineArgumentf(argc, argv, name, &real),                                                    \
        prefix##GetCmdLineArgumentstr(argc, argv, name, &text);                                              \
    prefix##GetCmdLineArgumentListstr(argc, argv, name, &text, &count);                                      \
    prefix##Free(prefix##FindFilePath(name, argv[0]))

static CUT_THREADPROC work(void *data)
{
    (void)data;
    CUT_THREADEND;
}

shrBOOL use_host_names(int argc, const char **argv, const char *name)
{
    unsigned count = 0;
    int whole = QA_FAILED | QA_PASSED | QA_WAIVED;
    float real = 0;
    unsigned char byte = 0;
    char *text = NULL;
    CUTThread thread = cutStartThread((CUT_THREADROUTINE)(void (*)(void))work, NULL);

    BOTH_LIBRARIES(cut);
    BOTH_LIBRARIES(shr);
    IMAGES(cut, PPMub, unsigned char)
    IMAGES(cut, PGMs, unsigned short)
    IMAGES(cut, PGMi, unsigned)
    IMAGES(cut, PGMf, float)
    cutComparePPM(name, name, 0, 0, true), shrComparePGM(name, name, 0, 0);
    cutCreateTimer(&count), cutStartTimer(count), cutStopTimer(count), cutResetTimer(count),
        cutDeleteTimer(count);
    real = cutGetTimerValue(count) + cutGetAverageTimerValue(count) + (float)shrDeltaT(0);
    cutEndThread(thread), cutDestroyThread(thread), cutWaitForThreads(&thread, 1);
    cutCheckCondition(1, name, 1), cutCheckBankAccess(0, 0, 0, 1, 1, 1, name, 1, name, 0);

    shrGetCmdLineArgumentu(argc, argv, name, &count), shrFree(shrLoadRawFile(name, shrRoundUp(4, 5)));
    shrFillArray(&real, 1), shrPrintArray(&real, 1), shrDiffArray(&real, &real, 1);
    shrSetLogFileName(DEFAULTLOGFILE), shrLog(HDASHLINE), shrLog(MASTERLOGFILE);
    shrLogEx(LOGCONSOLE | LOGFILE | LOGBOTH | APPENDMODE | MASTER | ERRORMSG | CLOSELOG, 0, STDERROR);
    whole = CLAMP(MIN(1, 2), MAX(1, 2), TOPCLAMP(3, ConvertSMVer2Cores(2, 0))) + STRCASECMP(name, "a") +
            STRNCASECMP(name, "a", 1);
    shrCheckError(whole, 1), shrCheckErrorEX(whole, 1, exit);
    shrQAStart(argc, (char **)argv), shrQAFinish(argc, argv, whole), shrQAFinish2(true, argc, argv, whole);

    /* No semicolons: these are blocks. */
    CUT_SAFE_CALL(cutStartTimer(count))
    CUT_SAFE_MALLOC(text = (char *)malloc(1))
    CUT_CONDITION(CUT_BANK_CHECKER(name, 0) != CUTFalse)
    free(text);
    ARGCHECK(whole == 1);

    switch (argc) {
    case 1:
        shrQAFinishExit(argc, argv, whole);
        break;
    case 2:
        shrQAFinishExit2(false, argc, argv, whole);
        break;
    case 3:
        shrEXIT(argc, argv);
        break;
    case 4:
        shrExitEX(argc, argv, 1);
        break;
    default:
        CUT_EXIT(argc, argv)
    }
    return shrFALSE;
}
