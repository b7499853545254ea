package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"cuenv/internal/diagnose/explain"
)

const logLines = 500_000

// explainComparisons holds explain against grep with all the texts of its rules, on two logs of about 50 MB.
func (w world) explainComparisons() (list []comparison) {
	for _, log := range []struct{ name, line string }{
		{"a build's log", "[%d/500000] Building CUDA object src/CMakeFiles/kernels.dir/reduce.cu.o -O3 -I/opt/project/include\n"},
		{"one error, repeated", "src/kernels/reduce.cu:%d:10: fatal error: cublas_v2.h: No such file or directory\n"},
	} {
		file := fmt.Sprint("log", len(list))
		made := sync.OnceValue(func() error {
			var text strings.Builder
			for n := range logLines {
				fmt.Fprintf(&text, log.line, n)
			}
			return errors.Join(os.WriteFile(filepath.Join(w.home, file), []byte(text.String()), 0o666),
				os.WriteFile(filepath.Join(w.home, "texts"), []byte(strings.Join(explain.Texts(), "\n")), 0o666))
		})
		reading := func(name, command string) side {
			return side{name: name, work: func() (time.Duration, error) {
				if err := made(); err != nil {
					return 0, err
				}
				return w.offline().between("sh", "MARK\n"+command+" "+file+" >answer\nMARK")
			}}
		}
		list = append(list, comparison{name: "explain, " + log.name, target: 5, rounds: 5,
			sides: []side{reading("cuenv", "cuenv explain"), reading("grep -F", "LC_ALL=C grep -c -F -f texts")}})
	}
	return list
}
