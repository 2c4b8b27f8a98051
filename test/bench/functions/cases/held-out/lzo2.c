/* Checksums, from Debian's source package lzo2. */
#include "../case.h"

void lzo_crc32(), lzo_adler32();

CASE(lzo_crc32, "1000 len=1000", 0, noise, 1000L)
CASE(lzo_adler32, "3000 len=3000", 1, noise, 3000L)
