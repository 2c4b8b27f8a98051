// A vectorised callee has a long formula. A caller's short rows still run only its scalar loop.
//
// RUN: clang -O3 -march=skylake-avx512 -g -c %s -o %t.o
// RUN: blockcost report --cpu znver3 --format json --trips rows=64 --trips width=3 %t.o > %t.given
// RUN: blockcost report --cpu znver3 --format json %t.o > %t.assumed
// RUN: python3 -c 'import json, sys; \
// RUN:   given, assumed = ({f["symbol"]: f for f in json.load(open(path))["functions"]} \
// RUN:                     for path in sys.argv[1:]); \
// RUN:   ratio = assumed["of_three"]["callees"][0]["cycles"] / given["nearest"]["cycles"]; \
// RUN:   assert 0.8 < ratio < 1.2, ratio' %t.given %t.assumed

__attribute__((noinline)) int nearest(short *point, const short *book, int width, int rows)
{
    int least = 1 << 30;
    int best = 0;
    for (int i = 0; i < rows; i++) {
        int distance = 0;
        for (int j = 0; j < width; j++) {
            int gap = point[j] - *book++;
            distance += gap * gap * 2;
        }
        best = distance < least ? i : best;
        least = distance < least ? distance : least;
    }
    for (int j = 0; j < width; j++)
        point[j] = book[j - best];
    return best;
}

int of_three(short *point, const short *book)
{
    return nearest(point, book, 3, 64) + 1;
}
