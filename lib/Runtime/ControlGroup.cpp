// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Finds the folders of this process's cgroups through /proc, and reads them.

#include "ControlGroup.h"

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <optional>
#include <string>
#include <vector>

using namespace mlir::named;
using Words = std::vector<std::string>;

/// Empty if it cannot be read. Streams would add a megabyte to every compiled
/// library.
static std::string readFile(const std::string &path) {
  std::string text;
  if (std::FILE *file = std::fopen(path.c_str(), "re")) {
    char chunk[4096];
    while (!std::feof(file) && !std::ferror(file))
      text.append(chunk, std::fread(chunk, 1, sizeof(chunk), file));
    std::fclose(file);
  }
  return text;
}

static Words split(const std::string &text, char separator) {
  Words words(1);
  for (char letter : text) {
    if (letter == separator)
      words.emplace_back();
    else
      words.back() += letter;
  }
  return words;
}

static bool isListed(const std::string &list, const std::string &word) {
  return ("," + list + ",").find("," + word + ",") != std::string::npos;
}

/// A path from mountinfo, which writes spaces and backslashes as `\ooo`.
static std::string unescape(std::string path) {
  for (size_t at = path.find('\\'); at < path.size() && at + 4 <= path.size();
       at = path.find('\\', at + 1)) {
    unsigned char letter = 0;
    std::from_chars(&path[at + 1], &path[at + 4], letter, 8);
    path.replace(at, 4, 1, static_cast<char>(letter));
  }
  return path;
}

/// The process's group in the hierarchy of `controller`, which is empty for
/// version 2.
static std::optional<std::string> findGroup(const std::string &controller) {
  // ID:CONTROLLERS:PATH
  for (const std::string &line : split(readFile("/proc/self/cgroup"), '\n'))
    if (Words fields = split(line, ':');
        fields.size() >= 3 && isListed(fields[1], controller))
      return line.substr(fields[0].size() + fields[1].size() + 2);
  return std::nullopt;
}

/// The folders, each ending in a slash, of the groups that may hold a limit of
/// `controller` for this process.
static Words findFolders(const std::string &controller) {
  Words folders;
  // ID PARENT DEVICE ROOT MOUNT-POINT OPTIONS... - TYPE SOURCE OPTIONS
  for (const auto &line : split(readFile("/proc/self/mountinfo"), '\n')) {
    Words fields = split(line, ' ');
    if (fields.size() < 10)
      continue;
    const std::string &type = fields.end()[-3];
    if (type != "cgroup2" &&
        !(type == "cgroup" && isListed(fields.back(), controller)))
      continue;
    std::optional<std::string> group =
        findGroup(type == "cgroup" ? controller : "");
    // A container mounts only its own part of the hierarchy.
    std::string root = fields[3] == "/" ? "/" : unescape(fields[3]) + "/";
    if (!group || (*group + "/").rfind(root, 0) != 0)
      continue;
    Words steps = split((*group + "/").substr(root.size()), '/');
    if (steps[0] == "..")
      continue;
    folders.push_back(unescape(fields[4]) + "/");
    for (const std::string &step : steps)
      if (!step.empty())
        folders.push_back(folders.back() + step + "/");
  }
  return folders;
}

/// Nothing for "max" and -1, which stand for no limit.
static std::optional<uint64_t> parseLimit(const std::string &text) {
  uint64_t limit = 0;
  std::from_chars(text.data(), text.data() + text.size(), limit);
  return limit ? std::optional(limit) : std::nullopt;
}

uint64_t runtime::readGroupMemoryLimit() {
  uint64_t least = UINT64_MAX;
  for (const std::string &folder : findFolders("memory"))
    for (const char *name : {"memory.max", "memory.limit_in_bytes"})
      if (std::optional<uint64_t> limit = parseLimit(readFile(folder + name)))
        least = std::min(least, *limit);
  return least;
}

uint64_t runtime::readGroupProcessorLimit() {
  uint64_t least = UINT64_MAX;
  for (const std::string &folder : findFolders("cpu")) {
    Words times = split(readFile(folder + "cpu.max"), ' ');
    if (times.size() != 2)
      times = {readFile(folder + "cpu.cfs_quota_us"),
               readFile(folder + "cpu.cfs_period_us")};
    std::optional<uint64_t> quota = parseLimit(times[0]);
    std::optional<uint64_t> period = parseLimit(times[1]);
    if (quota && period)
      least = std::min(least, (*quota - 1) / *period + 1);
  }
  return least;
}
