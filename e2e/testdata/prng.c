/* Go's runtime needs ProcessPrng from bcryptprimitives.dll, which Wine 8 lacks. */
__declspec(dllimport) unsigned char __stdcall SystemFunction036(void *, unsigned long);
__declspec(dllexport) int __stdcall ProcessPrng(void *data, unsigned long long size) { return SystemFunction036(data, size); }
