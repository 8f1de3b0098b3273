/* The SDK's spellings of the comparisons that ignore case. Not for programs to include. */
#ifndef CUDRV_CASECMP_H
#define CUDRV_CASECMP_H

#include <string.h>
#ifndef _WIN32
#include <strings.h>
#endif

#if !defined(STRCASECMP) && defined(_WIN32)
#define STRCASECMP _stricmp
#elif !defined(STRCASECMP)
#define STRCASECMP strcasecmp
#endif
#if !defined(STRNCASECMP) && defined(_WIN32)
#define STRNCASECMP _strnicmp
#elif !defined(STRNCASECMP)
#define STRNCASECMP strncasecmp
#endif

#endif
