# ruff: noqa: F821 (lit provides `config` and `lit_config`)
import os
import platform
import re
import shutil
import sys

sys.dont_write_bytecode = True
sys.path.append(os.path.dirname(__file__))
from Support import gpu, lit_targets  # noqa: E402

config.name = "named"
config.test_format = lit_targets.TargetFormat()
config.suffixes = [".c", ".mlir", ".py", ".test"]
config.excludes = ["Inputs", "Python", "Support", "lit.cfg.py", "lit.site.cfg.py"]
if config.has_mlir_assertions:
    config.available_features.add("mlir-assertions")
if config.has_compiler:
    config.available_features.add("compiler")
else:
    # The tests that remain need no more than lit, its Python, and FileCheck.
    config.python = sys.executable
    config.excludes += ["Benchmarks", "Codegen", "Conversion", "Integration"]
    config.excludes += ["Decompose", "Grad", "Shard", "Vmap"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = os.path.join(config.named_binary_dir, "test")

config.environment["PATH"] = os.pathsep.join(
    [
        config.named_tools_dir,
        os.path.join(config.mlir_dir, "..", "..", "..", "bin"),
        config.llvm_tools_dir,
        # Where conda-forge puts FileCheck.
        os.path.join(config.llvm_tools_dir, "..", "libexec", "llvm"),
        config.environment["PATH"],
    ]
)
config.environment["PYTHONPATH"] = os.pathsep.join(
    [
        config.test_source_root,
        os.path.join(config.named_binary_dir, "python"),
        os.path.join(config.named_source_dir, "examples"),
    ]
)
config.environment["PYTHONDONTWRITEBYTECODE"] = "1"
config.environment["NAMED_BUILD_DIR"] = config.named_binary_dir
config.environment["NAMED_TEST_CMAKE"] = "\n".join(config.downstream_cmake)
config.environment["NAMED_CACHE_DIR"] = os.path.join(config.test_exec_root, "cache")

# `utils/check --full` turns on the tests that say `REQUIRES: full`.
if "full" in lit_config.params:
    config.available_features.add("full")

# What a download of published weights depends on.
for name, value in os.environ.items():
    if re.fullmatch("HF_.*|SSL_CERT_.*|.*_proxy", name, re.I):
        config.environment[name] = value

if "CUDA_VISIBLE_DEVICES" in os.environ:
    config.environment["CUDA_VISIBLE_DEVICES"] = os.environ["CUDA_VISIBLE_DEVICES"]
if gpu.has_gpu():
    config.available_features.add("gpu")

if platform.machine() == "x86_64":
    config.available_features.add("x86-64")

toolkit = config.cuda_toolkit or os.environ.get("CUDA_HOME", "/usr/local/cuda")
config.environment["CUDA_HOME"] = toolkit
if ptxas := shutil.which("ptxas", path=f"{toolkit}/bin") or shutil.which("ptxas"):
    config.available_features.add("ptxas")
    if "full" in lit_config.params:
        config.environment["NAMED_TEST_PTXAS"] = ptxas
    config.substitutions.append(("%ptxas", ptxas))
if os.path.exists(f"{toolkit}/include/cuda.h"):
    config.available_features.add("cuda-header")

# Local ranks, which talk through shared memory. A job that hangs is ended.
if mpiexec := shutil.which("mpiexec.mpich") or shutil.which("mpiexec.hydra"):
    config.available_features.add("mpi")
    launch = f"timeout -k 5 300 env UCX_TLS=self,sm {mpiexec} -launcher fork"
    launch += " -hosts 127.0.0.1 -localhost 127.0.0.1"
    config.substitutions.append(("%mpiexec", launch))

libraries = config.named_libs_dir
includes = [f"{config.named_source_dir}/include", *config.mlir_include_dirs]
c_api = [f"-I{folder}" for folder in includes]
c_api += [f"{libraries}/libNamedC.so", f"-Wl,-rpath,{libraries}"]

config.substitutions += [
    ("%capi", " ".join(c_api)),
    ("%toolkit", toolkit),
    ("%mock", os.path.join(config.test_exec_root, "mock")),
    ("%cc", config.c_compiler),
    ("%python", config.python),
    ("%plugin", os.path.join(libraries, "NamedPlugin.so")),
    ("%root", config.named_source_dir),
]
