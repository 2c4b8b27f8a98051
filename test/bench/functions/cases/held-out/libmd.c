/* Digests, from Debian's source package libmd. */
#include "../case.h"

void MD2Transform(), MD4Transform(), MD5Transform(), RMD160Transform(), SHA1Transform();
void SHA256Transform(), SHA512Transform(), MD5Update(), SHA1Update(), SHA256Update();

CASE(MD2Transform, "16", output)
CASE(MD4Transform, "64", output, noise)
CASE(MD5Transform, "64", output, noise)
CASE(RMD160Transform, "64", output, noise)
CASE(SHA1Transform, "64", output, noise)
CASE(SHA256Transform, "64", output, noise)
CASE(SHA512Transform, "128", output, noise)
CASE(MD5Update, "1024 len=1024", output + 512, noise, 1024L)
CASE(SHA1Update, "640 len=640", output + 1024, noise, 640L)
CASE(SHA256Update, "512 len=512", output + 1536, noise, 512L)
