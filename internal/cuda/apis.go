package cuda

import "cuenv/versions"

// API is something in source code that only some releases have.
type API struct {
	// Names are identifiers, or for a header what is included.
	Names  string
	Header bool
	// First and Last are series. Either may be "".
	First, Last versions.Version
	// Form, if set, is a pattern for the code around a name, in which NAME stands for that.
	Form string
	// What calls it by more than its name. NAME stands for that here too.
	What string
	// With, if set, has to occur in a file that is not a .cu file; Unless must not occur in any.
	With, Unless string
	// Doubtful marks a form that may mean something else.
	Doubtful bool
}

// argument is one argument of a call, which may itself hold a call.
const argument = `(?:[^(),]|\([^()]*\))+`

// APIs lists those that projects commonly depend on.
func APIs() []API {
	return []API{
		{Names: "cutil.h cutil_inline.h cutil_math.h cutil_gl_inline.h shrUtils.h", Header: true, Last: "4.2"},
		{Names: "sm_11_atomic_functions.h sm_12_atomic_functions.h sm_13_double_functions.h", Header: true, Last: "7.0"},
		{Names: "nvgraph.h", Header: true, First: "8.0", Last: "10.2"},
		{Names: "nvToolsExt.h nvToolsExtCuda.h nvToolsExtCudaRt.h", Header: true, Last: "12.8"},
		{Names: "texture_fetch_functions.h cuda_texture_types.h surface_functions.h", Header: true, Last: "12.9"},
		{Names: "cusolverDn.h cusolverSp.h nvrtc.h", Header: true, First: "7.0"},
		{Names: "cuda_fp16.h", Header: true, First: "7.5"},
		{Names: "cooperative_groups.h mma.h", Header: true, First: "9.0"},
		{Names: "nvjpeg.h nvtx3/nvToolsExt.h", Header: true, First: "10.0"},
		{Names: "cublasLt.h", Header: true, First: "10.1"},
		{Names: "cuda/atomic cuda/std/atomic", Header: true, First: "10.2"},
		{Names: "cuda_bf16.h cuda_pipeline.h cuda/barrier cooperative_groups/reduce.h cub/cub.cuh", Header: true, First: "11.0"},
		{Names: "cuda/pipeline nvPTXCompiler.h", Header: true, First: "11.1"},
		{Names: "cudaTypedefs.h", Header: true, First: "11.3"},
		{Names: "cufile.h", Header: true, First: "11.4"},
		{Names: "cuda_fp8.h", Header: true, First: "11.8"},
		{Names: "nvJitLink.h", Header: true, First: "12.0"},
		{Names: "nvFatbin.h cuda/ptx", Header: true, First: "12.4"},
		{Names: "cuda_fp4.h cuda_fp6.h", Header: true, First: "12.8"},

		{Names: "cusparseScsrmv cusparseDcsrmv cusparseScsrmm cusparseDcsrmm cusparseScsr2csc cusparseDcsr2csc", Last: "10.2"},
		{Names: "texture surface", Last: "11.8", Form: `(^|[;{}\s])NAME\s*<[^;()]*>\s*\w+\s*[;,(]`, What: "NAME references",
			With: "__global__"},
		{Names: "cudaBindTexture cudaBindTexture2D cudaBindTextureToArray cudaUnbindTexture cudaBindSurfaceToArray", Last: "11.8"},
		{Names: "cusparseScsrsv2_solve cusparseDcsrsv2_solve cusparseScsrgemm2 cusparseDcsrgemm2", Last: "11.8"},
		{Names: "clockRate memoryClockRate computeMode deviceOverlap kernelExecTimeoutEnabled cooperativeMultiDeviceLaunch " +
			"singleToDoublePrecisionPerfRatio maxTexture1DLinear",
			Last: "12.9", Form: `(\.|->)\s*NAME\s*([^=\s]|==|$)`, What: "cudaDeviceProp.NAME", With: "cudaDeviceProp"},
		{Names: "cudaThreadSynchronize cudaThreadExit cudaThreadSetLimit cudaThreadSetCacheConfig cudaLaunchCooperativeKernelMultiDevice",
			Last: "12.9"},
		{Names: "cub::Max cub::Min cub::Sum cub::TransformInputIterator cub::CountingInputIterator thrust::unary_function " +
			"thrust::binary_function", Last: "12.9"},
		{Names: "cuCtxCreate", Last: "12.9", Form: `NAME\s*\(` + argument + "," + argument + "," + argument + `\)`,
			What: "NAME with three arguments"},
		{Names: "cudaMemPrefetchAsync cudaMemAdvise", Last: "12.9", What: "NAME with a device's number", Unless: "cudaMemLocation",
			Doubtful: true},
		{Names: "__shfl_down __shfl_up __shfl_xor __ballot", Last: "12.9", Form: `NAME\s*\(`, What: "NAME without _sync",
			Unless: "hip", Doubtful: true},

		{Names: "cudaCreateTextureObject", First: "5.0"},
		{Names: "cudaMallocManaged", First: "6.0"},
		{Names: "__shfl_sync __shfl_down_sync __shfl_xor_sync __ballot_sync __syncwarp", First: "9.0"},
		{Names: "cudaGraphLaunch", First: "10.0"},
		{Names: "cudaMallocAsync cudaMemPoolCreate", First: "11.2"},
		{Names: "cudaLaunchKernelEx __cluster_dims__", First: "11.8"},
		{Names: "cuTensorMapEncodeTiled", First: "12.0"},
		{Names: "cuMulticastCreate", First: "12.1"},
		{Names: "cudaGraphConditionalHandleCreate CU_MEM_HANDLE_TYPE_FABRIC", First: "12.3"},
		{Names: "cuGreenCtxCreate", First: "12.4"},
		{Names: "cudaMemcpyBatchAsync cudaLibraryLoadData", First: "12.8"},
		{Names: "cuCtxCreate", First: "13.0", Form: `NAME\s*\(` + argument + "," + argument + "," + argument + "," + argument + `\)`,
			What: "NAME with four arguments"},
	}
}

// FirstWithStandard returns the first series whose nvcc takes a C++ standard, such as "17", or "".
func FirstWithStandard(standard string) versions.Version {
	switch standard {
	case "11", "0x":
		return "7.0"
	case "14", "1y":
		return "9.0"
	case "17", "1z":
		return "11.0"
	case "20", "2a":
		return "12.0"
	case "23", "2b":
		return "13.3"
	}
	return ""
}

// Between returns the range from the series first to the series last. Either may be "".
func Between(first, last versions.Version) versions.Version {
	switch {
	case last == "":
		return ">=" + first
	case first == "":
		return "<=" + last
	}
	return ">=" + first + ",<=" + last
}

// After names the series that followed one: "13" after 12.9, and "12.9" after 12.8.
func After(series versions.Version) versions.Version {
	for _, r := range releases {
		if !AtMost(r.Series, series) && r.Series.Truncate(1) != series.Truncate(1) {
			return r.Series.Truncate(1)
		} else if !AtMost(r.Series, series) {
			return r.Series
		}
	}
	return ""
}
