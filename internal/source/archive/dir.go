package archive

import (
	"archive/tar"
	"bufio"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// WalkDir visits the files and links below dir, as if they were an archive's.
func WalkDir(dir string, visit Visit) error {
	body := bufio.NewReaderSize(nil, bufferSize)
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		header, path := &tar.Header{Name: name, Typeflag: tar.TypeReg, Mode: int64(info.Mode().Perm()), Size: info.Size()},
			filepath.Join(dir, name)
		if target, err := os.Readlink(path); err == nil {
			header.Typeflag, header.Linkname, header.Size = tar.TypeSymlink, target, 0
			body.Reset(strings.NewReader(""))
			return visit(Entry{Header: header, Reader: body, depth: 1})
		}
		f, err := os.Open(path)
		if err != nil {
			return err
		}
		defer f.Close()
		body.Reset(f)
		return visit(Entry{Header: header, Reader: body, depth: 1})
	})
}
