// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// A collective does all that can fail on one rank before the ranks agree on it.
// A rank that fails there, or anywhere else, says so as its call ends.

#include "named/Runtime/MPI/Collectives.h"

#include "Combine.h"
#include "named/Runtime/CallState.h"
#include "named/Runtime/MPI/Job.h"
#include "named/Runtime/Memory.h"

#include <algorithm>
#include <cstring>
#include <memory>
#include <string_view>
#include <utility>

using namespace mlir::named::runtime;
using Step = Intent::Step;

/// What each rank combines at a time: little enough to stay in its cache.
constexpr int64_t kSliceBytes = int64_t{256} << 10;

namespace {

/// FNV-1a.
struct Hash {
  Hash &add(const void *data, size_t bytes) {
    for (size_t i = 0; i < bytes; ++i)
      value = (value ^ static_cast<const uint8_t *>(data)[i]) * 0x100000001b3;
    return *this;
  }
  Hash &add(const char *text) { return add(text, std::strlen(text) + 1); }
  Hash &add(int64_t number) { return add(&number, sizeof(number)); }

  uint64_t value = 0xcbf29ce484222325;
};

/// The current call's part in one op. Methods return whether to go on.
class Collective {
public:
  explicit Collective(const char *where)
      : call(CallState::getCurrent()), where(where) {}

  bool check(const Failure &failure) { return !call.report(where, failure); }

  /// Sets `job`, and makes the call one of it.
  bool enter();
  /// `describe` is as for `Job::agree`.
  bool agree(Intent intent, const std::function<std::string()> &describe);
  /// For a failure that all ranks find at the same point.
  void failTogether(const std::string &message);

  /// Host memory that lives as long as this.
  bool allocate(int64_t bytes, char *&buffer);
  /// Sets `input` and `output`, in host memory; `finish` then fills `to`.
  bool stage(void *to, int64_t toBytes, const void *from, int64_t fromBytes);
  void finish(void *to, int64_t toBytes);

  CallState &call;
  Job *job = nullptr;
  const char *input = nullptr;
  char *output = nullptr;

private:
  const char *where;
  std::vector<std::unique_ptr<void, void (*)(void *)>> scratch;
};

} // namespace

/// Whether this thread's call has reached its `named.join`.
static thread_local bool hasJoined = false;

static void leaveCall(CallState &call) {
  Job &job = *std::exchange(call.job, nullptr);
  Failure failure = job.agree({call.error ? Step::Fail : Step::Return}, [&] {
    return call.error.value_or("has finished its call");
  });
  call.report("", failure);
  job.release();
}

bool Collective::enter() {
  if (!check(Job::get(job)))
    return false;
  if (call.job || job->getSize() == 1)
    return true;
  if (!check(job->acquire()))
    return false;
  call.job = job;
  call.leaveJob = leaveCall;
  return true;
}

void Collective::failTogether(const std::string &message) {
  check(message);
  if (std::exchange(call.job, nullptr))
    job->release();
}

bool Collective::agree(Intent intent,
                       const std::function<std::string()> &describe) {
  Failure failure = job->agree(intent, describe);
  if (failure)
    failTogether(*failure);
  return !failure;
}

bool Collective::allocate(int64_t bytes, char *&buffer) {
  void *memory = nullptr;
  if (!check(allocateOnHost(bytes, memory)))
    return false;
  scratch.emplace_back(memory, release);
  buffer = static_cast<char *>(memory);
  return true;
}

bool Collective::stage(void *to, int64_t toBytes, const void *from,
                       int64_t fromBytes) {
  input = static_cast<const char *>(from);
  output = static_cast<char *>(to);
  if (!call.isOnDevice())
    return true;
  char *copy = nullptr;
  if (!allocate(fromBytes, copy) || !allocate(toBytes, output))
    return false;
  input = copy;
  return check(call.readBuffer(copy, from, fromBytes));
}

void Collective::finish(void *to, int64_t toBytes) {
  if (call.isOnDevice())
    check(call.writeBuffer(to, output, toBytes));
}

static int64_t multiply(const int64_t *first, const int64_t *last) {
  int64_t product = 1;
  for (; first != last; ++first)
    product *= *first;
  return product;
}

static std::string spell(const int64_t *sizes, int64_t count) {
  std::string text = "[";
  for (int64_t i = 0; i < count; ++i)
    text += (i ? ", " : "") + std::to_string(sizes[i]);
  return text + "]";
}

void named_rt_join(const char *program, int64_t ranks, const int64_t *sizes,
                   int64_t count, const char *where) {
  hasJoined = true;
  Collective op(where);
  if (!op.enter())
    return;
  int size = op.job->getSize();
  Hash key = Hash().add(program).add(ranks).add(sizes, count * sizeof(*sizes));
  auto describe = [&] {
    return "runs program '" + std::string(program) + "'" +
           (ranks ? " for " + std::to_string(ranks) + " rank(s)" : "") +
           (count ? " with the sizes " + spell(sizes, count) : "");
  };
  if (size > 1 && !op.agree({Step::Join, key.value}, describe))
    return;
  if (ranks != 0 && ranks != size)
    op.failTogether("the program is for " + std::to_string(ranks) +
                    " rank(s), but the job has " + std::to_string(size) +
                    "; start it with 'mpiexec -n " + std::to_string(ranks) +
                    "'");
}

void named_rt_compare(const void *from, const int64_t *sizes, int64_t rank,
                      int64_t elementBytes, const char *title,
                      const char *where) {
  Collective op(where);
  size_t bytes = multiply(sizes, sizes + rank) * elementBytes;
  if (!op.enter() || op.job->getSize() == 1 ||
      !op.stage(nullptr, 0, from, bytes))
    return;
  Hash digest = Hash().add(sizes, rank * sizeof(*sizes));
  digest.add(std::hash<std::string_view>()({op.input, bytes}));
  if (!op.agree(
          {Step::Collective, Hash().add(title).value, int64_t(digest.value)},
          [&] { return "is comparing " + std::string(title); }))
    return;
  for (int other = 1; other < op.job->getSize(); ++other)
    if (op.job->getCount(other) != op.job->getCount(0))
      return op.failTogether("the ranks disagree on " + std::string(title) +
                             ": rank " + std::to_string(other) +
                             " has other sizes or values than rank 0");
}

void named_rt_end_sharded_call(const char *failure) {
  if (!std::exchange(hasJoined, false) && failure)
    Job::refuseCall(failure);
}

void named_rt_part(int64_t size, int64_t *part, const char *where) {
  Collective op(where);
  if (size < 0) {
    op.check("'named.part' op needs a size of 0 or more, not " +
             std::to_string(size));
  } else if (op.check(Job::get(op.job))) {
    Part own = op.job->getPart(size, op.job->getRank());
    part[0] = own.start;
    part[1] = own.length;
  }
}

void named_rt_all_reduce(void *to, const void *from, const int64_t *sizes,
                         int64_t rank, const char *element,
                         int64_t elementBytes, const char *by,
                         const char *where) {
  Collective op(where);
  if (!op.enter())
    return;
  Combiner combine = findCombiner(element, by);
  if (!combine) {
    op.check("cannot combine " + std::string(element) + " by '" + by + "'");
    return;
  }
  Job &job = *op.job;
  int ranks = job.getSize(), self = job.getRank();
  int64_t count = multiply(sizes, sizes + rank), bytes = count * elementBytes;
  if (ranks == 1) {
    op.check(op.call.copyBuffer(to, from, bytes));
    return;
  }

  int64_t round = std::min(count, kSliceBytes / elementBytes * ranks);
  int64_t room = job.getPart(round, 0).length * elementBytes;
  char *slices = nullptr;
  Hash key = Hash().add(by).add(element).add(sizes, rank * sizeof(*sizes));
  if (!op.stage(to, bytes, from, bytes) || !op.allocate(room * ranks, slices) ||
      !op.agree({Step::Collective, key.value}, [&] {
        return "is at an all_reduce by " + std::string(by) + " of " + element +
               " with the sizes " + spell(sizes, rank);
      }))
    return;

  // One rank combines each slice and hands it out, so all get the same bits.
  std::vector<const void *> parts(ranks);
  for (int64_t done = 0; done < count; done += round) {
    auto getSlice = [&](int owner) -> Part {
      Part part = job.getPart(std::min(round, count - done), owner);
      return {(done + part.start) * elementBytes, part.length * elementBytes};
    };
    Part own = getSlice(self);
    job.exchange(op.input, std::ref(getSlice), slices,
                 [&](int peer) { return Part{peer * room, own.length}; });
    for (int peer = 0; peer < ranks; ++peer)
      parts[peer] = peer == self ? op.input + own.start : slices + peer * room;
    combine(op.output + own.start, parts.data(), ranks,
            own.length / elementBytes);
    job.exchange(
        op.output, [&](int) { return own; }, op.output, std::ref(getSlice));
  }
  op.finish(to, bytes);
}

/// Copies `rows` adjacent rows of `columns.length` bytes into wider ones.
static void copyColumns(char *to, int64_t rowBytes, Part columns,
                        const char *from, int64_t rows) {
  for (int64_t row = 0; row < rows && columns.length > 0; ++row)
    std::memcpy(to + row * rowBytes + columns.start,
                from + row * columns.length, columns.length);
}

void named_rt_all_gather(void *to, const void *from, const int64_t *sizes,
                         int64_t rank, const char *element,
                         int64_t elementBytes, int64_t dim, int64_t total,
                         const char *where) {
  Collective op(where);
  if (!op.enter())
    return;
  Job &job = *op.job;
  int ranks = job.getSize(), self = job.getRank();
  int64_t rows = multiply(sizes, sizes + dim);
  int64_t pointBytes = multiply(sizes + dim + 1, sizes + rank) * elementBytes;
  int64_t bytes = rows * total * pointBytes;
  int64_t ownBytes = rows * sizes[dim] * pointBytes;

  // With one row, each part arrives in its place.
  char *arrived = nullptr;
  if (ranks > 1) {
    Hash key = Hash().add(element).add(dim).add(total);
    for (int64_t other = 0; other < rank; ++other)
      key.add(other == dim ? 0 : sizes[other]);
    if (!op.stage(to, bytes, from, ownBytes) ||
        (rows > 1 && !op.allocate(bytes, arrived)) ||
        !op.agree({Step::Collective, key.value, sizes[dim]}, [&] {
          return "is at an all_gather of " + std::string(element) +
                 " with the sizes " + spell(sizes, rank) + " to size " +
                 std::to_string(total) + " along dimension " +
                 std::to_string(dim);
        }))
      return;
  }

  std::vector<int64_t> lengths(ranks);
  std::vector<Part> columns(ranks);
  int64_t left = total;
  for (int peer = 0; peer < ranks; ++peer) {
    int64_t length = lengths[peer] =
        ranks > 1 ? job.getCount(peer) : sizes[dim];
    if (length <= left)
      columns[peer] = {(total - left) * pointBytes, length * pointBytes};
    left = length <= left ? left - length : -1;
  }
  if (left != 0)
    return op.failTogether(
        "'named.all_gather' op needs the ranks' sizes along dimension " +
        std::to_string(dim) + ", " + spell(lengths.data(), ranks) +
        ", to add up to " + std::to_string(total));
  if (ranks == 1) {
    op.check(op.call.copyBuffer(to, from, bytes));
    return;
  }

  job.exchange(
      op.input, [&](int) { return Part{0, ownBytes}; },
      arrived ? arrived : op.output,
      [&](int peer) {
        return Part{rows * columns[peer].start, rows * columns[peer].length};
      });
  for (int peer = 0; peer < ranks; ++peer)
    if (peer == self || arrived)
      copyColumns(
          op.output, total * pointBytes, columns[peer],
          peer == self ? op.input : arrived + rows * columns[peer].start, rows);
  op.finish(to, bytes);
}
