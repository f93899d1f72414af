// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// When preloaded, has a process find its cgroups in files of the current
// folder.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

FILE *fopen(const char *path, const char *mode) {
  FILE *(*next)(const char *, const char *) = dlsym(RTLD_NEXT, "fopen");
  if (!strcmp(path, "/proc/self/cgroup") ||
      !strcmp(path, "/proc/self/mountinfo"))
    path += strlen("/proc/self/");
  return next(path, mode);
}
