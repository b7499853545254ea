package e2e

import (
	"testing"

	"cuenv/internal/testkit"
)

const versionsOfTheStack = `#include <cstdio>
#include <cudss.h>
#include <cusparseLt.h>
#include <cutensor.h>
#include <nvshmem_host.h>
int main() {
  int dss, sparse, major, minor;
  cudssGetProperty(MINOR_VERSION, &dss);
  cusparseLtGetProperty(MINOR_VERSION, &sparse);
  nvshmem_info_get_version(&major, &minor);
  std::printf("cutensor %d, cudss 0.%d, cusparselt 0.%d, nvshmem %d\n", int(cutensorGetVersion() / 10000), dss, sparse, major > 0);
}
`

const stackProject = `cmake_minimum_required(VERSION 3.19)
project(p CXX)
find_package(cudss 0.7 REQUIRED)
find_package(NVSHMEM REQUIRED)
add_executable(v v.cpp)
target_link_libraries(v cudss nvshmem::nvshmem_host cutensor cusparseLt)
`

func TestRealEachLibraryLinksAndPrintsItsVersion(t *testing.T) {
	u := newRealUser(t)
	u.withSystemGCC()
	u.provide("cmake")
	u.write("a/v.cpp", versionsOfTheStack)
	u.write("a/CMakeLists.txt", stackProject)
	a := u.in("a")
	a.cuenv("use 12.4 cutensor@2 cudss@0.7 cusparselt@0.7 nvshmem@3 --profile minimal")
	const want = "cutensor 2, cudss 0.7, cusparselt 0.7, nvshmem 1"
	testkit.Equal(t, a.sh("", "g++ v.cpp -lcutensor -lcudss -lcusparseLt -lnvshmem_host && ./a.out"), want)
	testkit.Equal(t, a.sh("", "cmake -B b . >&2 && make -C b >&2 && b/v"), want)
	a.cuenv("lock")
	a.cuenv("install --locked")

	u.write("b/v.cu", "#include <cstdio>\n#include <nvcomp.h>\n"+
		"int main() { nvcompProperties_t p; nvcompGetProperties(&p); std::printf(\"%d\", p.version / 1000); }\n")
	u.write("b/Dockerfile", "FROM nvidia/cuda:13.2.0-devel-ubuntu24.04\n")
	b := u.in("b")
	testkit.Contains(t, b.cuenv("use --with tileiras").stderr, "v.cu:2 includes nvcomp.h")
	testkit.Equal(t, b.cuenv("run v.cu").stdout, "5")
	testkit.Contains(t, b.sh("", "tileiras --version"), "release 13.2")
}

const whichLibrary = `#include <cstdio>
#include <functional>
#include <vector>
__global__ void k(float *x) { *x = rsqrtf(*x); }
int main() { std::printf("clang %d, libstdc++ %d\n", __clang_major__, int(std::vector<int>(_GLIBCXX_RELEASE).size())); }
`

func TestRealClangAndGfortran(t *testing.T) {
	u := newRealUser(t).in("p")
	u.project()
	u.write("p/kernel.cu", whichLibrary)
	u.write("p/a.f90", "print '(i0)', 6 * 7\nend\n")
	u.write("p/empty.cu", "\n")
	builds := func(library string) {
		for _, build := range []string{buildWithNVCC, "clang++ -x cuda kernel.cu -lcudart && ./a.out", "rm -rf l && " + buildWithLanguage} {
			testkit.Equal(t, u.sh("", build), "clang 17, libstdc++ "+library)
		}
	}
	// The machine has no gcc at first, so clang borrows from one of cuenv's.
	testkit.Contains(t, u.cuenv("use 12.4 clang@17 --profile minimal").stderr, "gcc 13.", "compiled a test kernel")
	builds("13")
	builds(u.withSystemGCC())
	testkit.Contains(t, u.cuenv("matrix 12.4 --clang 17,18 --gcc 13 -- nvcc -c empty.cu").stdout,
		"clang 17.0.6  passed", "accepts clang up to 17", "13.")

	testkit.Contains(t, u.cuenv("use gcc@13 clang@system --with gfortran").stderr, "installing gfortran for gcc 13.")
	testkit.Equal(t, u.sh("", `"$FC" a.f90 && ./a.out`), "42")
}
