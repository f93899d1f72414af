// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// Implements named-c/Job.h.

#include "named-c/Job.h"

#include "Errors.h"
#include "Runtime/Job.h"

using namespace mlir::named;

static llvm::Error getJob(runtime::Job *&job) {
  if (runtime::Failure failure = runtime::Job::get(job))
    return llvm::createStringError(llvm::Twine(*failure));
  return llvm::Error::success();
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
