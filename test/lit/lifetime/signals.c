// Signals belong to the program. Ctrl-C ends it, even during a kernel that never would.
// RUN: %cc -D_GNU_SOURCE %s -o %t
// RUN: %run %t handlers_and_masks_stay no_thread_of_ours_takes_a_signal waits_outlast_signals
// RUN: %run %t interrupted default | FileCheck %s --check-prefix=DEFAULT
// DEFAULT: killed by SIGINT
// RUN: %run %t interrupted nowait | FileCheck %s --check-prefix=DEFAULT
// RUN: %run %t interrupted handler | FileCheck %s --check-prefix=HANDLER
// RUN: %run %t interrupted elsewhere-handler | FileCheck %s --check-prefix=HANDLER
// RUN: %run %t interrupted nowait-handler | FileCheck %s --check-prefix=HANDLER
// HANDLER: exited with 9
//
// Stock's exit waits for the kernel. ThreadSanitizer holds a signal back until the kernel calls
// libc.
// UNSUPPORTED: stock-library, tsan

#include <glob.h>
#include <pthread.h>
#include <signal.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "expect.h"

enum { kLarge = 4 << 20 };

static void round_trip(void) {
  char* data = calloc(kLarge, 1);
#pragma omp target map(data[0 : kLarge])
  data[kLarge - 1] += 1;
  EXPECT_EQ(data[kLarge - 1], 1);
  free(data);
}

// Starts the vendor's threads, the copy threads and the CPU device's, but none of libomp's.
static void start_every_thread(void) {
  round_trip();
#pragma omp parallel num_threads(1)
  round_trip();
}

static volatile sig_atomic_t caught;

static void count_signal(int number) {
  caught = caught + 1;
}

static void handlers_and_masks_stay(void) {
  struct sigaction before[NSIG] = {0}, after = {0};
  sigset_t mask_before, mask_after;
  signal(SIGUSR2, count_signal);
  pthread_sigmask(SIG_SETMASK, NULL, &mask_before);
  for (int number = 1; number < NSIG; number++) {
    sigaction(number, NULL, &before[number]);
  }
  // The plugin started before main.
  EXPECT(!sigismember(&mask_before, SIGTERM) && before[SIGTERM].sa_handler == SIG_DFL);
  start_every_thread();
  pthread_sigmask(SIG_SETMASK, NULL, &mask_after);
  for (int number = 1; number < NSIG; number++) {
    EXPECT_EQ(sigismember(&mask_after, number), sigismember(&mask_before, number));
    // A simulator watches for the host's accesses to device memory.
    if (sigaction(number, NULL, &after) == 0 && !(number == SIGSEGV && has_feature("simulator"))) {
      EXPECT_EQ(after.sa_handler, before[number].sa_handler);
    }
  }
}

static bool blocks(const char* status_path, int number) {
  unsigned long long mask = -1;
  char line[256];
  FILE* file = fopen(status_path, "r");
  while (file != NULL && fgets(line, sizeof line, file) &&
         sscanf(line, "SigBlk: %llx", &mask) < 1) {
  }
  if (file != NULL) {
    fclose(file);
  }
  return mask >> (number - 1) & 1;
}

// A program that blocks a signal on its own threads must be able to collect it.
static void no_thread_of_ours_takes_a_signal(void) {
  start_every_thread();
  sigset_t wanted;
  sigemptyset(&wanted);
  sigaddset(&wanted, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &wanted, NULL);
  glob_t threads;
  glob("/proc/self/task/*/status", 0, NULL, &threads);
  EXPECT(threads.gl_pathc > 1);
  EXPECT_EACH(i, threads.gl_pathc, blocks(threads.gl_pathv[i], SIGTERM), true);
  globfree(&threads);
  fflush(stdout);
  kill(getpid(), SIGTERM);
  EXPECT_EQ(sigwaitinfo(&wanted, NULL), SIGTERM);
}

// Without SA_RESTART, each tick makes a system call fail with EINTR.
static void waits_outlast_signals(void) {
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = count_signal}, NULL);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 200}, {0, 200}}, NULL);
  while (caught < 100) {
    start_every_thread();
  }
  setitimer(ITIMER_REAL, &(struct itimerval){0}, NULL);
}

static void leave(int number) {
  exit(9);
}

static void* run_for_ever(void* how) {
  int going = 1;
  round_trip();
  // A signal handler's exit() would be unsafe while the runtime starts its threads.
#pragma omp target nowait map(to : going)
  going = 1;
#pragma omp taskwait
  write(STDOUT_FILENO, "!", 1);
  if (strstr(how, "nowait")) {
#pragma omp target nowait map(to : going)
    while (*(volatile int*)&going) {
    }
#pragma omp taskwait
  }
#pragma omp target map(to : going)
  while (*(volatile int*)&going) {
  }
  return NULL;
}

static int be_interrupted(char* how) {
  signal(SIGINT, strstr(how, "handler") ? leave : SIG_DFL);
  if (strstr(how, "elsewhere")) {
    pthread_t thread;
    pthread_create(&thread, NULL, run_for_ever, how);
    pthread_join(thread, NULL);
  }
  run_for_ever(how);
  return 1;
}

// Plays the terminal. If the interrupt does not end the other process, its alarm does.
static int interrupt(char* program, char* how) {
  int ends[2];
  pipe(ends);
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    dup2(ends[1], STDOUT_FILENO);
    execl(program, program, "running", how, NULL);
  }
  close(ends[1]);
  char started = 0;
  read(ends[0], &started, 1);
  usleep(100 * 1000);
  kill(child, SIGINT);
  int status = 0;
  waitpid(child, &status, 0);
  if (WIFEXITED(status)) {
    printf("exited with %d\n", WEXITSTATUS(status));
  } else {
    printf("killed by SIG%s\n", sigabbrev_np(WTERMSIG(status)));
  }
  return started == '!' ? 0 : 1;
}

int main(int argc, char** argv) {
  if (argc == 3) {
    return strcmp(argv[1], "running") == 0 ? be_interrupted(argv[2]) : interrupt(argv[0], argv[2]);
  }
  CASE(handlers_and_masks_stay);
  CASE(no_thread_of_ours_takes_a_signal);
  CASE(waits_outlast_signals);
  return finish();
}
