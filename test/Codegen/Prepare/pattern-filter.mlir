// RUN: named-opt %s --test-named-remove-patterns='remove=Folder given="(anonymous namespace)::Folder" given="{anonymous}::Folder" given=Folder,mlir::OtherFolder' 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=kept
// RUN: not named-opt %s --test-named-remove-patterns='remove=Folder given=mlir::OtherFolder' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=ABSENT

// CHECK: remark: kept mlir::OtherFolder
// ABSENT: error: cannot turn off the unsound pattern 'Folder'
