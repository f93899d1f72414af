// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// The processes that run a sharded program together, and how they stay in step.

#ifndef NAMED_RUNTIME_MPI_JOB_H
#define NAMED_RUNTIME_MPI_JOB_H

#include "named/Runtime/MPI/MPI.h"

#include <functional>
#include <vector>

namespace mlir::named::runtime {

/// A run of elements, or of bytes.
struct Part {
  int64_t start = 0;
  int64_t length = 0;
};

/// What a rank is about to do. It has the same size whatever that is, so ranks
/// that have diverged can still exchange it.
struct Intent {
  enum class Step : uint64_t { Join, Collective, Return, Fail, Exit };

  Step step = Step::Join;
  /// A hash of all that must be the same on every rank.
  uint64_t key = 0;
  /// A number that may differ.
  int64_t count = 0;
};

/// An identifier that all ranks of a job share and no other job has, if there
/// are several ranks. It needs no communication.
std::optional<std::string> identifyJob();

/// The ranks that one launcher started, or else this process alone, which then
/// never loads MPI. An error of MPI itself ends the job, with MPI's message.
class Job {
public:
  /// The first call starts MPI if the host has not, and waits for all ranks.
  /// The job lasts until the process exits or the host finalises MPI; the rank
  /// then answers the others with `Exit` until they all exit too.
  static Failure get(Job *&job);

  int getRank() const { return rank; }
  int getSize() const { return size; }

  /// The points of a dimension that rank `owner` holds. `points` is 0 or more.
  Part getPart(int64_t points, int owner) const;

  /// Gives `numbers` each rank's `own`. Fails as `agree` does.
  Failure exchangeNumbers(int64_t own, int64_t *numbers);

  /// Takes the place of a call that fails before it has joined the others.
  static void refuseCall(const std::string &reason);

  // The rest is for a job of several ranks, between `acquire` and `release`.

  /// Waits until no other thread has the job.
  Failure acquire();
  void release();

  /// Waits for the intents of all ranks. Fails, on every rank, unless their
  /// steps and keys are equal and none is `Fail`. Only then is `describe`
  /// called, for the message of a `Fail`, or else words that follow "rank 1".
  Failure agree(Intent intent, const std::function<std::string()> &describe);
  /// What `owner` gave in the last `agree`.
  int64_t getCount(int owner) const { return intents[owner].count; }

  /// Gives each other rank the bytes `sent(rank)` of `from`, and takes from it
  /// `received(rank)` of `to`. All ranks must have agreed to.
  void exchange(const char *from, const std::function<Part(int)> &sent,
                char *to, const std::function<Part(int)> &received);

private:
  struct Shared;

  Failure start();
  void share();
  void leave();
  void gather(const void *own, void *all, int bytes);
  void wait(mpi::Request &request, bool maySleep);

  mpi::Library mpi;
  Shared *shared = nullptr;
  int rank = 0;
  int size = 1;
  std::vector<Intent> intents;
  std::vector<mpi::Request> requests;
};

} // namespace mlir::named::runtime

#endif // NAMED_RUNTIME_MPI_JOB_H
