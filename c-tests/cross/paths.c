/* Both libraries take a path in UTF-8, or in the ANSI code page as argv is: here Windows-1252. */
#include <cudrv.h>
#include <cutil.h>
#include <stdio.h>
#include <wchar.h>

static int opens(const wchar_t *wide, const char *narrow)
{
    cudrv_image *image = NULL;
    float written = 1.5f, *read = NULL;
    unsigned count = 0;

    if (_wrename(L"rgba.ptx", wide))
        return 0;
    CUDRV_CHECK(cudrv_image_open(&image, narrow));
    cudrv_image_free(image);
    if (_wrename(wide, L"rgba.ptx"))
        return 0;

    CUT_SAFE_CALL(cutWriteFilef(narrow, &written, 1, 0, false));
    CUT_SAFE_CALL(cutReadFilef(narrow, &read, &count, false));
    return count == 1 && *read == written && _wremove(wide) == 0;
}

int main(void)
{
    return !opens(L"\x65e5\xe9", "\xe6\x97\xa5\xc3\xa9") || !opens(L"\xe9t\xe9", "\xe9t\xe9");
}
