// The kinds of change in cases/, in other shapes. Each function's name says what the gate does.
// clang-format off
#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define CALLED __attribute__((noinline))
#ifdef HEAD
#define OLD(...)
#define NEW(...) __VA_ARGS__
#else
#define OLD(...) __VA_ARGS__
#define NEW(...)
#endif
struct table { int *cells; unsigned rows, columns; size_t used, capacity; char *name; };
struct node { struct node *next; long key; char *name; };
extern int verbose;
extern size_t allocated, limit;
long outside(long);
CALLED uint32_t digest(const char *text)
{
    uint32_t hash = 5381;
    while (*text) hash = hash * 33 ^ *text++;
    return hash;
}
CALLED double norm(const volatile double *v, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++) sum += v[i] * v[i];
    return sum;
}
CALLED void sweep(struct table *t)
{
    for (unsigned i = 0; i < t->rows; i++)
        for (unsigned j = 0; j < t->columns; j++) t->cells[i * t->columns + j] ^= t->cells[j] >> 1;
}
CALLED long length(const struct node *list)
{
    long count = 0;
    for (; list; list = list->next) count++;
    return count;
}
CALLED uint64_t mix(uint64_t x)
{
    for (int i = 0; i < 64; i++) x = (x ^ x >> 31) * 0x9e3779b97f4a7c15;
    return x;
}
void fails_norm_in_loop(double *v, int n)
{
    OLD(double scale = norm(v, n);)
    for (int i = 0; i < n; i++) v[i] *= OLD(scale) NEW(norm(v, n));
}
long fails_digest_in_list_walk(struct node *list, const char *key)
{
    OLD(uint32_t hash = digest(key);)
    long found = 0;
    for (; list; list = list->next) {
        if (list->key == OLD(hash) NEW(digest(key))) found++;
        *list->name = 0;
    }
    return found;
}
void fails_length_in_condition(const struct node *list, char *out)
{
    OLD(long count = length(list);)
    for (long i = 0; i < OLD(count) NEW(length(list)); i++) out[i] = i * i >> 3;
}
void fails_mix_in_inner_loop(uint64_t *v, int w, int h, volatile uint64_t *seed)
{
    for (int y = 0; y < h; y++) {
        OLD(uint64_t key = mix(*seed);)
        for (int x = 0; x < w; x++) v[y * w + x] ^= OLD(key) NEW(mix(*seed));
    }
}
void fails_getenv_in_vector_loop(int *v, int n)
{
    OLD(int step = getenv("STEP") ? 2 : 1;)
    for (int i = 0; i < n; i++) v[i] += OLD(step) NEW((getenv("STEP") ? 2 : 1));
}
void fails_strlen_upcase(char *text)
{
    OLD(size_t size = strlen(text);)
    for (size_t i = 0; i < OLD(size) NEW(strlen(text)); i++)
        if (text[i] >= 'a' && text[i] <= 'z') text[i] -= 32;
}
void fails_strlen_after_peeling(char *text)
{
    OLD(size_t size = strlen(text);)
    for (size_t i = 0; i < OLD(size) NEW(strlen(text)); i++)
        text[i] = text[i] == ' ' ? '-' : text[i] | 32;
}
int fails_squared_vector_sum(const int *v, int n)
{
    int sum = 0;
    for (int i = 0; i < n NEW(*n); i++) sum += v[i];
    return sum;
}
void fails_squared_fields(struct table *t)
{
    for (size_t i = 0, end = t->used NEW(*t->used); i < end; i++) t->cells[i] = t->cells[i] * 3 + 1;
}
long fails_squared_countdown(const long *v, unsigned n)
{
    long best = 0;
    for (unsigned left = n NEW(*n); left; left--)
        if (v[left] > best) best = outside(v[left]);
    return best;
}
long fails_nested_again(const long *v, long n)
{
    long sum = 0;
    NEW(for (long j = 0; j < n; j++))
    for (long i = 0; i < n; i++) sum = sum * 7 ^ v[i];
    return sum;
}
void fails_prefix_sums_again(const int *v, int *out, int n)
{
    int sum = 0;
    for (int i = 0; i < n; i++) {
        OLD(sum += v[i];)
        NEW(sum = 0; for (int j = 0; j <= i; j++) sum += v[j];)
        out[i] = sum;
    }
}
long fails_larger_constant(const long *v)
{
    long sum = 0;
    for (int i = 0; i < OLD(8) NEW(4096); i++) sum = sum * 7 ^ v[i];
    return sum;
}
double fails_constant_argument(const double *v)
{
    return norm(v, OLD(32) NEW(512)) + 1;
}
void fails_longer_copy(char *to, const char *from)
{
    memcpy(to, from, OLD(64) NEW(16384));
}
int fails_ordering_bytes(const unsigned char *a, const unsigned char *b, size_t n)
{
    OLD(return memcmp(a, b, n);)
    NEW(for (size_t i = 0; i < n; i++) if (a[i] != b[i]) return a[i] - b[i]; return 0;)
}
int fails_fixed_bytes(const char *a, const char *b)
{
    OLD(return !memcmp(a, b, 4096);)
    NEW(for (int i = 0; i < 4096; i++) if (a[i] != b[i]) return 0; return 1;)
}
int fails_pointer_bytes(const char *a, const char *b, size_t n)
{
    OLD(return !memcmp(a, b, n);)
    NEW(while (n--) if (*a++ != *b++) return 0; return 1;)
}
long fails_bytes_in_search(char **keys, long count, const char *key, size_t size)
{
    for (long k = 0; k < count; k++) {
        OLD(if (!memcmp(keys[k], key, size)) return k;)
        NEW(size_t i = 0; while (i < size && keys[k][i] == key[i]) i++; if (i == size) return k;)
    }
    return -1;
}
int fails_field_bytes(const struct table *a, const struct table *b)
{
    if (a->used != b->used) return 0;
    OLD(return !memcmp(a->name, b->name, a->used);)
    NEW(for (size_t i = 0; i < a->used; i++) if (a->name[i] != b->name[i]) return 0; return 1;)
}
const char *fails_strchr_bytes(const char *text, int c)
{
    OLD(return strchr(text, c);)
    NEW(for (; *text != c; text++) if (!*text) return 0; return text;)
}
float fails_printf_in_vector_loop(float *v, int n, FILE *log)
{
    for (int i = 0; i < n; i++) {
        v[i] *= 2;
        NEW(fprintf(log, "%d\n", i);)
    }
    return *v;
}
long fails_snprintf_in_list_walk(const struct node *list, char *line)
{
    long sum = 0;
    for (; list; list = list->next) {
        NEW(snprintf(line, 64, "%ld", list->key);)
        if (list->key & 1) sum += outside(list->key);
    }
    return sum;
}
int fails_fputs_in_parser(const char *text)
{
    int depth = 0, words = 0, quoted = 0;
    for (; *text; text++) {
        NEW(fputs("step\n", stderr);)
        if (quoted) quoted = *text != '"';
        else if (*text == '"') quoted = 1;
        else if (*text == '(') depth++;
        else if (*text == ')') { if (!depth--) return -1; }
        else if (*text == ' ' && text[1] != ' ') words += outside(depth);
    }
    return words;
}
double fails_log_for_product(const double *v, int n)
{
    double sum = 0;
    for (int i = 0; i < n; i++) sum += OLD(v[i] * v[i] * v[i]) NEW(pow(v[i], 3.0));
    return sum;
}
void fails_float_division(float *v, int n, float by)
{
    for (int i = 1; i < n; i++) v[i] = v[i - 1] OLD(*) NEW(/) by;
}
unsigned fails_modulo_for_mask(const unsigned *v, unsigned n, unsigned size)
{
    unsigned at = 0;
    for (unsigned i = 0; i < n; i++) at = (at + v[i]) OLD(&(size - 1)) NEW(% size);
    return at;
}
long fails_scan_for_bisection(const long *v, long n, long key)
{
    long low = 0;
    OLD(for (long high = n; low < high;) { long middle = (low + high) / 2; if (v[middle] < key) low = middle + 1; else high = middle; })
    NEW(while (low < n && v[low] < key) low++;)
    return low;
}
void fails_strcat_in_loop(char *out, char **words, int n)
{
    for (int i = 0; i < n; i++) {
        OLD(*out++ = *words[i];)
        NEW(strncat(out, words[i], 1);)
    }
}
long fails_clear_on_each_trip(const long *v, long n, char *scratch)
{
    long sum = 0;
    OLD(memset(scratch, 0, 4096);)
    for (long i = 0; i < n; i++) {
        NEW(memset(scratch, 0, 4096);)
        sum += outside(v[i]);
    }
    return sum;
}
long fails_atomic_count(const long *v, long n, long *count)
{
    long sum = 0;
    for (long i = 0; i < n; i++) {
        sum += v[i];
        NEW(__atomic_fetch_add(count, 1, __ATOMIC_SEQ_CST);)
    }
    return sum;
}
void passes_grow_when_full(struct table *t, const int *v, int n)
{
    for (int i = 0; i < n; i++) {
        NEW(if (t->used == t->capacity) t->cells = realloc(t->cells, 8 * (t->capacity *= 2));)
        t->cells[t->used++] = outside(v[i]);
    }
}
void *passes_rare_sweep(struct table *t, size_t size)
{
    NEW(if ((allocated += size) > limit) sweep(t);)
    return calloc(size, 1);
}
long passes_verbose_loop(const long *v, long n)
{
    long sum = 0;
    for (long i = 0; i < n; i++) {
        sum += mix(v[i]);
        NEW(if (verbose) fprintf(stderr, "%ld\n", sum);)
    }
    return sum;
}
long passes_error_report(const long *v, long n)
{
    NEW(if (n < 0) { fprintf(stderr, "bad size %ld\n", n); return -1; })
    long sum = 0;
    for (long i = 0; i < n; i++) sum = sum * 7 ^ v[i];
    return sum;
}
long passes_dump_on_request(const long *v, long n, int flags)
{
    NEW(if (flags & 8) for (long i = 0; i < n; i++) printf("%ld\n", v[i]);)
    long sum = 0;
    for (long i = 0; i < n; i++) sum = sum * 7 ^ v[i];
    return sum;
}
long passes_first_use(const long *v, long n, struct table *t)
{
    NEW(static int ready; if (!ready) { sweep(t); ready = 1; })
    long sum = 0;
    for (long i = 0; i < n; i++) sum = sum * 7 ^ v[i];
    return sum;
}
int passes_pointer_for_index(const int *v, int n)
{
    int sum = 0;
    OLD(for (int i = 0; i < n; i++) sum += v[i];)
    NEW(for (const int *end = v + n; v < end; v++) sum += *v;)
    return sum;
}
long passes_unrolled_by_hand(const long *v, long n)
{
    long sum = 0, i = 0;
    NEW(for (; i + 4 <= n; i += 4) sum = (((sum * 7 ^ v[i]) * 7 ^ v[i + 1]) * 7 ^ v[i + 2]) * 7 ^ v[i + 3];)
    for (; i < n; i++) sum = sum * 7 ^ v[i];
    return sum;
}
long passes_early_continue(const struct node *list)
{
    long sum = 0;
    for (; list; list = list->next) {
        OLD(if (list->key > 0) { if (list->name) sum += digest(list->name); })
        NEW(if (!list->name || list->key <= 0) continue; sum += digest(list->name);)
    }
    return sum;
}
long passes_switch_for_chain(const char *text)
{
    long sum = 0;
    for (; *text; text++) {
        OLD(if (*text == 'a') sum += outside(1); else if (*text == 'b') sum ^= outside(2); else if (*text == 'c') sum -= outside(3); else if (*text == 'd') sum *= 3; else if (*text == 'e') sum = 0;)
        NEW(switch (*text) { case 'e': sum = 0; break; case 'd': sum *= 3; break; case 'c': sum -= outside(3); break; case 'b': sum ^= outside(2); break; case 'a': sum += outside(1); })
    }
    return sum;
}
void passes_loops_swapped(long *a, long *b, long n, long m)
{
    OLD(for (long i = 1; i < n; i++) a[i] = a[i - 1] * a[i] % 1009;)
    for (long i = 1; i < m; i++) b[i] += b[i - 1];
    NEW(for (long i = 1; i < n; i++) a[i] = a[i - 1] * a[i] % 1009;)
}
uint32_t passes_inlined_by_hand(const char *text)
{
    OLD(return digest(text) + 1;)
    NEW(uint32_t hash = 5381; while (*text) hash = hash * 33 ^ *text++; return hash + 1;)
}
void passes_memset_for_loop(int *v, size_t n)
{
    OLD(for (size_t i = 0; i < n; i++) ((volatile int *)v)[i] = 0;)
    NEW(memset(v, 0, n * sizeof *v);)
}
void passes_flattened(float *v, int w, int h)
{
    OLD(for (int y = 0; y < h; y++) for (int x = 0; x < w; x++) v[y * w + x] *= 2;)
    NEW(for (int i = 0; i < w * h; i++) v[i] *= 2;)
}
void passes_tiled(float *v, long n)
{
    OLD(for (long i = 0; i < n; i++) v[i] = sqrtf(v[i]);)
    NEW(for (long at = 0; at < n; at += 64) for (long i = at; i < n && i < at + 64; i++) v[i] = sqrtf(v[i]);)
}
long passes_unswitched(const long *v, long n, int negate)
{
    long sum = 0;
    OLD(for (long i = 0; i < n; i++) sum = sum * 7 ^ (negate ? -v[i] : v[i]);)
    NEW(if (negate) for (long i = 0; i < n; i++) sum = sum * 7 ^ -v[i]; else for (long i = 0; i < n; i++) sum = sum * 7 ^ v[i];)
    return sum;
}
long passes_bisection_for_scan(const long *v, long n, long key)
{
    long low = 0;
    NEW(for (long high = n; low < high;) { long middle = (low + high) / 2; if (v[middle] < key) low = middle + 1; else high = middle; })
    OLD(while (low < n && v[low] < key) low++;)
    return low;
}
void passes_rows_for_flat(struct table *t)
{
    OLD(for (size_t i = 0; i < t->used; i++) t->name[i] = t->cells[i] % 251;)
    NEW(for (size_t y = 0, at = 0; y < t->rows; y++) for (size_t x = 0; x < t->columns; x++, at++) t->name[at] = t->cells[at] % 251;)
}
long passes_null_check(const struct node *list)
{
    NEW(if (!list) return 0;)
    return list->key + outside(list->key);
}
void passes_loop_split(double *a, double *b, long n)
{
    OLD(for (long i = 0; i < n; i++) { a[i] = exp(a[i]); b[i] = log(b[i]); })
    NEW(for (long i = 0; i < n; i++) a[i] = exp(a[i]); for (long i = 0; i < n; i++) b[i] = log(b[i]);)
}
long passes_memcmp_in_search(char **keys, long count, const char *key, size_t size)
{
    for (long k = 0; k < count; k++) {
        OLD(size_t i = 0; while (i < size && keys[k][i] == key[i]) i++; if (i == size) return k;)
        NEW(if (!memcmp(keys[k], key, size)) return k;)
    }
    return -1;
}
long passes_more_when_large(const long *v, long n)
{
    long sum = 0;
    for (long i = 0; i < n; i++) sum = sum * 7 ^ v[i];
    NEW(if (n > 500) sum += norm((const double *)v, n);)
    return sum;
}
long passes_retry(long x)
{
    OLD(return outside(x) + 1;)
    NEW(long result; do result = outside(x); while (result == -4); return result + 1;)
}
long passes_optional_list(const struct node *list, const long *v, long n, int wanted)
{
    long sum = 0;
    NEW(if (wanted) for (; list; list = list->next) sum += outside(list->key);)
    for (long i = 0; i < n; i++) sum = sum * 7 ^ v[i];
    return sum;
}
