package archive

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

// Windows' own library unpacks cabinets, whichever of their three compressions they use.
var iterateCabinet = windows.NewLazySystemDLL("setupapi.dll").NewProc("SetupIterateCabinetW")

// The notifications of SetupIterateCabinet, and the answers to the first.
const (
	fileInCabinet  = 0x11
	needNewCabinet = 0x12
	fileExtracted  = 0x13

	abortFile   = 0
	extractFile = 1
)

type fileInCabinetInfo struct {
	name                   *uint16
	size, failure          uint32
	date, time, attributes uint16
	target                 [windows.MAX_PATH]uint16
}

type filePaths struct {
	target, source *uint16
	failure, flags uint32
}

// unpackCabinet extracts each file to where place says. A cabinet that goes on in another finds that one in dir.
func unpackCabinet(path, dir string, place func(key string, size int64) (string, error)) (err error) {
	fill := func(buffer *[windows.MAX_PATH]uint16, path string) bool {
		text := windows.StringToUTF16(path)
		if err == nil && copy(buffer[:], text) < len(text) {
			err = windows.ERROR_FILENAME_EXCED_RANGE
		}
		return err == nil
	}
	notified := windows.NewCallback(func(_ uintptr, notification uint32, first, second unsafe.Pointer) uintptr {
		switch notification {
		case fileInCabinet:
			info := (*fileInCabinetInfo)(first)
			var target string
			if target, err = place(windows.UTF16PtrToString(info.name), int64(info.size)); fill(&info.target, target) {
				return extractFile
			}
			return abortFile
		case needNewCabinet:
			if !fill((*[windows.MAX_PATH]uint16)(second), dir+`\`) {
				return uintptr(windows.ERROR_FILE_NOT_FOUND)
			}
		case fileExtracted:
			return uintptr((*filePaths)(first).failure)
		}
		return 0
	})
	if done, _, failure := iterateCabinet.Call(uintptr(unsafe.Pointer(windows.StringToUTF16Ptr(path))), 0, notified, 0); uint32(done) == 0 &&
		err == nil {
		return failure
	}
	return err
}
