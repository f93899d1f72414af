// RUN: named-opt %s --named-to-cpu --split-input-file --verify-diagnostics -o /dev/null

func.func @pointer(%address: i64) -> f32 {
  %p = llvm.inttoptr %address : i64 to !llvm.ptr
  // expected-error @below {{cannot compile 'llvm.load', whose use of memory cannot be checked}}
  %v = llvm.load %p : !llvm.ptr -> f32
  return %v : f32
}

// -----

func.func @assembly(%address: i64) -> i64 {
  // expected-error @below {{cannot compile 'llvm.inline_asm'}}
  %v = llvm.inline_asm "mov ($1), $0", "=r,r" %address : (i64) -> i64
  return %v : i64
}

// -----

func.func @larger(%x: tensor<2xf32>) -> tensor<200xf32> {
  // expected-error @below {{cannot compile 'builtin.unrealized_conversion_cast'}}
  %y = builtin.unrealized_conversion_cast %x : tensor<2xf32> to tensor<200xf32>
  return %y : tensor<200xf32>
}

// -----

func.func @poison() -> f32 {
  // expected-error @below {{cannot compile 'ub.poison'}}
  %b = ub.poison : memref<f32>
  %v = memref.load %b[] : memref<f32>
  return %v : f32
}

// -----

func.func @after_dealloc() -> f32 {
  %b = memref.alloc() : memref<4xf32>
  %first = memref.subview %b[0] [1] [1] : memref<4xf32> to memref<f32, strided<[]>>
  // expected-error @below {{cannot compile 'memref.dealloc', whose buffer 'memref.load' uses afterwards}}
  memref.dealloc %b : memref<4xf32>
  %v = memref.load %first[] : memref<f32, strided<[]>>
  return %v : f32
}

// -----

memref.global "private" constant @table : memref<f32> = dense<1.0>
func.func @constant(%v: f32) {
  %b = memref.get_global @table : memref<f32>
  // expected-error @below {{cannot compile 'memref.store', which writes to a constant or read-only buffer}}
  memref.store %v, %b[] : memref<f32>
  return
}

// -----

func.func @argument(%x: tensor<f32>, %v: f32) {
  %b = bufferization.to_buffer %x read_only : tensor<f32> to memref<f32>
  // expected-error @below {{cannot compile 'linalg.fill', which writes to a constant or read-only buffer}}
  linalg.fill ins(%v : f32) outs(%b : memref<f32>)
  return
}

// -----

func.func @buffer_of_buffers() {
  // expected-error @below {{cannot compile 'memref.alloc', whose buffer is not strided, or holds buffers}}
  %b = memref.alloc() : memref<memref<f32>>
  return
}

// -----

// Arithmetic of any dialect is harmless, and so is a function that is not called.
func.func @arithmetic(%x: i64) -> i64 {
  %y = llvm.add %x, %x : i64
  return %y : i64
}
func.func private @unused(%p: !llvm.ptr) -> f32 {
  %v = llvm.load %p : !llvm.ptr -> f32
  return %v : f32
}
