// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Implements named-c/Job.h.

#include "named-c/Job.h"

#include "Errors.h"
#include "named/Execution/Target.h"
#include "named/Runtime/MPI/Job.h"

#include "llvm/Support/xxhash.h"

using namespace mlir::named;

static llvm::Error getJob(runtime::Job *&job) {
  return toError(runtime::Job::get(job));
}

MlirLogicalResult namedJobJoin(int32_t *rank, int32_t *ranks,
                               MlirStringCallback onError, void *userData) {
  runtime::Job *job = nullptr;
  if (llvm::Error error = getJob(job))
    return report(std::move(error), onError, userData);
  *rank = job->getRank();
  *ranks = job->getSize();
  return mlirLogicalResultSuccess();
}

MlirLogicalResult namedJobExchange(int64_t number, int64_t *numbers,
                                   MlirStringCallback onError, void *userData) {
  runtime::Job *job = nullptr;
  if (llvm::Error error = getJob(job))
    return report(std::move(error), onError, userData);
  return report(toError(job->exchangeNumbers(number, numbers)), onError,
                userData);
}

void namedJobRefuseCall(MlirStringRef reason) {
  runtime::Job::refuseCall({reason.data, reason.length});
}

bool namedJobGetSeed(uint64_t *seed) {
  std::optional<std::string> identity = runtime::identifyJob();
  if (identity)
    *seed = llvm::xxh3_64bits(*identity);
  return identity.has_value();
}

MlirLogicalResult namedJobFindPart(int64_t size, int64_t *start,
                                   int64_t *length, MlirStringCallback onError,
                                   void *userData) {
  runtime::Job *job = nullptr;
  if (llvm::Error error =
          size < 0 ? llvm::createStringError("a size must be 0 or more, not " +
                                             llvm::Twine(size))
                   : getJob(job))
    return report(std::move(error), onError, userData);
  runtime::Part part = job->getPart(size, job->getRank());
  *start = part.start;
  *length = part.length;
  return mlirLogicalResultSuccess();
}
