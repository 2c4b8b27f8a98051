/* zlib and libiberty, from Debian's binutils-source: checksums, hashes and string scanners. */
#include "case.h"

#include "filenames.h"
#include "hashtab.h"
#include "libiberty.h"
#include "md5.h"
#include "sha1.h"
#include "sort.h"
#include "zlib.h"

static struct md5_ctx md5;
static struct sha1_ctx sha1;
static void *pointers[128], *work[128];

CASE(adler32_z, "1024 len=1024", 1, noise, 1024)
CASE(crc32_z, "1024 len=1024", 1, noise, 1024)
CASE(xcrc32, "500 len=500", noise, 500, 0)
CASE(md5_process_block, "1024 len=1024", noise, 1024, &md5)
CASE(md5_buffer, "2000 len=2000", (char *)noise, 2000, output)
CASE(sha1_process_block, "1024 len=1024", noise, 1024, &sha1)
CASE(sha1_buffer, "2000 len=2000", (char *)noise, 2000, output)
CASE(iterative_hash, "600 length=600", noise, 600, 0)
CASE(htab_hash_string, "200", text)
CASE(filename_hash, "200", text)
CASE(unix_lbasename, "200", text)
CASE(strverscmp, "200", text, same_text)
CASE(strncasecmp, "150 n=150", text, same_text, 150)
CASE(strrchr, "200", text, '/')
CASE(memchr, "200 length=200", text, '/', 200)
CASE(strtoul, "18 base=10", "123456789012345678", NULL, 10)
CASE(strtod, "17", "12345678.12345678", NULL)
CASE(sort_pointers, "128 n=128", 128, pointers, work)

__attribute__((constructor)) static void fill_pointers(void)
{
    memcpy(pointers, noise, sizeof pointers);
}
