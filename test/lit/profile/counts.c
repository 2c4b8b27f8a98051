// Counts are exact, however the program spreads its work and however it ends.
//
// RUN: rm -rf %t && mkdir -p %t/elsewhere && cd %t
// RUN: clang -O2 %instrument %s %runtime -o program
// RUN: clang -O2 %instrument %s %runtime -DLIBRARY -shared -fPIC -o library.so
// DEFINE: %{expect} = FileCheck %s --match-full-lines --input-file
//
// RUN: ./program once && %{expect} blockcost.profile -D#RUNS=1
// RUN: ./program once && %{expect} blockcost.profile -D#RUNS=2
// RUN: env BLOCKCOST_PROFILE=threads ./program threads && %{expect} threads -D#RUNS=25
// RUN: env BLOCKCOST_PROFILE=fork ./program fork && %{expect} fork -D#RUNS=11
// RUN: env BLOCKCOST_PROFILE=exec ./program exec && %{expect} exec -D#RUNS=3
// RUN: env BLOCKCOST_PROFILE=signal ./program signal && %{expect} signal -D#RUNS=1
// RUN: env BLOCKCOST_PROFILE=library ./program library && %{expect} library -D#RUNS=4
// RUN: env BLOCKCOST_PROFILE=chdir ./program chdir && %{expect} chdir -D#RUNS=1
//
// The same, with one copy of the runtime serving the library too, and with static linking.
// RUN: clang -O2 %instrument %s %runtime -rdynamic -o exporting
// RUN: env BLOCKCOST_PROFILE=shared ./exporting library && %{expect} shared -D#RUNS=4
// RUN: clang -O2 %instrument %s %runtime -static -o static 2> /dev/null
// RUN: env BLOCKCOST_PROFILE=alone ./static threads && %{expect} alone -D#RUNS=25
//
// CHECK:      function work {{[0-9a-f]+}} [[#RUNS]]
// CHECK-NEXT: branch [[#mul(RUNS,300000)]] [[#mul(RUNS,100000)]] {{[0-9]+}}
//
// A file that is no profile is left alone, and so is the program's exit status.
// RUN: echo precious > notes && env BLOCKCOST_PROFILE=notes ./program once 2> errors
// RUN: env BLOCKCOST_PROFILE=missing/profile ./program once 2>> errors
// RUN: env BLOCKCOST_PROFILE=/dev/full ./program once 2>> errors
// RUN: cat notes errors | FileCheck %s --check-prefix=ERROR
// ERROR:      precious
// ERROR-NEXT: blockcost: cannot add to the profile {{.*}}/notes: line 1: not a branch profile
// ERROR-NEXT: missing/profile: No such file or directory
// ERROR-NEXT: /dev/full: No space left on device
//
// A write that fails leaves the earlier profile whole.
// RUN: (trap '' XFSZ; ulimit -f 0; ./program once 2>&1) | FileCheck %s --check-prefix=LIMIT
// RUN: %{expect} blockcost.profile -D#RUNS=2
// LIMIT: File too large

#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

__attribute__((noinline, visibility("protected"))) void *work(void *unused)
{
#pragma clang loop unroll(disable)
    for (int i = 0; i < 300000; i++) {
        int third = i % 3;
        __asm__ volatile("" : "+r"(third));
        __asm__ volatile("" : : "r"(third == 0 ? i : 7));
    }
    return unused;
}

#ifndef LIBRARY
static void work_at_thread_exit(void *value)
{
    work(value);
}

static void *work_twice(void *key)
{
    pthread_setspecific(*(pthread_key_t *)key, key);
    return work(NULL);
}

// Later waves take over the counters of the earlier ones.
static void run_threads(void)
{
    pthread_key_t key;
    pthread_key_create(&key, work_at_thread_exit);
    for (int wave = 0; wave < 3; wave++) {
        pthread_t threads[4];
        for (int i = 0; i < 4; i++)
            pthread_create(&threads[i], NULL, work_twice, &key);
        for (int i = 0; i < 4; i++)
            pthread_join(threads[i], NULL);
    }
}

static void leave(int signal_number)
{
    _exit(signal_number != SIGTERM);
}

int main(int argc, char **argv)
{
    work(NULL);
    if (!strcmp(argv[1], "threads"))
        run_threads();
    for (int i = 0; !strcmp(argv[1], "fork") && i < 10; i++)
        if (fork() == 0) {
            work(NULL);
            if (i % 2)
                _exit(0);
            return 0;
        }
    if (!strcmp(argv[1], "exec")) {
        if (vfork() == 0)
            execl(argv[0], argv[0], "once", NULL);
        wait(NULL);
        execl(argv[0], argv[0], "once", NULL);
    }
    if (!strcmp(argv[1], "signal")) {
        signal(SIGTERM, leave);
        raise(SIGTERM);
    }
    for (int i = 0; !strcmp(argv[1], "library") && i < 3; i++) {
        void *library = dlopen("./library.so", RTLD_NOW);
        ((void *(*)(void *))dlsym(library, "work"))(NULL);
        dlclose(library);
    }
    while (wait(NULL) > 0)
        continue;
    return !strcmp(argv[1], "chdir") ? chdir("elsewhere") : 0;
}
#endif
