package archive

import (
	"io"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// Windows' own library reads an installer's database. Opening one runs none of its actions.
var (
	msiLibrary   = windows.NewLazySystemDLL("msi.dll")
	msiOpen      = msiLibrary.NewProc("MsiOpenDatabaseW")
	msiOpenView  = msiLibrary.NewProc("MsiDatabaseOpenViewW")
	msiExecute   = msiLibrary.NewProc("MsiViewExecute")
	msiFetch     = msiLibrary.NewProc("MsiViewFetch")
	msiGetString = msiLibrary.NewProc("MsiRecordGetStringW")
	msiRead      = msiLibrary.NewProc("MsiRecordReadStream")
	msiClose     = msiLibrary.NewProc("MsiCloseHandle")
)

// msiHandle is a database, a view of one, or a row.
type msiHandle uint32

func msiStatus(status, _ uintptr, _ error) error {
	if status != 0 {
		return syscall.Errno(status)
	}
	return nil
}

func openMSI(path string) (db msiHandle, err error) {
	const readOnly = 0
	name, err := windows.UTF16PtrFromString(path)
	if err == nil {
		err = msiStatus(msiOpen.Call(uintptr(unsafe.Pointer(name)), readOnly, uintptr(unsafe.Pointer(&db))))
	}
	return db, err
}

func (h msiHandle) close() { _, _, _ = msiClose.Call(uintptr(h)) }

// each visits the rows of a query.
func (h msiHandle) each(query string, visit func(row msiHandle) error) error {
	var view msiHandle
	if err := msiStatus(msiOpenView.Call(uintptr(h), uintptr(unsafe.Pointer(windows.StringToUTF16Ptr(query))),
		uintptr(unsafe.Pointer(&view)))); err != nil {
		return err
	}
	defer view.close()
	err := msiStatus(msiExecute.Call(uintptr(view), 0))
	for err == nil {
		var row msiHandle
		//nolint:errorlint // It is not wrapped.
		if err = msiStatus(msiFetch.Call(uintptr(view), uintptr(unsafe.Pointer(&row)))); err == windows.ERROR_NO_MORE_ITEMS {
			return nil
		} else if err == nil {
			err = visit(row)
			row.close()
		}
	}
	return err
}

// text returns a column of a row, counted from 1. The columns read here hold 255 characters at most.
func (h msiHandle) text(column uintptr) string {
	buffer := make([]uint16, 1024)
	size := uint32(len(buffer))
	_, _, _ = msiGetString.Call(uintptr(h), column, uintptr(unsafe.Pointer(&buffer[0])), uintptr(unsafe.Pointer(&size)))
	return windows.UTF16ToString(buffer)
}

// msiStream is a binary column of a row.
type msiStream struct {
	row    msiHandle
	column uintptr
}

func (s msiStream) Read(p []byte) (int, error) {
	size := uint32(len(p))
	err := msiStatus(msiRead.Call(uintptr(s.row), s.column, uintptr(unsafe.Pointer(unsafe.SliceData(p))), uintptr(unsafe.Pointer(&size))))
	if err != nil {
		return 0, err
	} else if size == 0 {
		return 0, io.EOF
	}
	return int(size), nil
}
