/* Stands in for the SDK's header. Only device emulation, which is gone, ever checked banks. */
#ifndef _CUTIL_INLINE_BANKCHECKER_H_
#define _CUTIL_INLINE_BANKCHECKER_H_

#define cutilBankChecker(array, index) array[index]

#endif
