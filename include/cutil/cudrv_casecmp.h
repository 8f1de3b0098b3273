/* The SDK's spellings of two POSIX functions. Not for programs to include. */
#ifndef CUDRV_CASECMP_H
#define CUDRV_CASECMP_H

#include <strings.h>

#ifndef STRCASECMP
#define STRCASECMP strcasecmp
#endif
#ifndef STRNCASECMP
#define STRNCASECMP strncasecmp
#endif

#endif
