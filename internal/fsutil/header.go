package fsutil

import (
	"bufio"
	"bytes"
	"strconv"
	"strings"
)

// Define returns the number that a C header gives a macro.
func (v View) Define(header, macro string) (int, bool) {
	f, err := v.Open(header)
	if err != nil {
		return 0, false
	}
	defer f.Close()
	for lines := bufio.NewScanner(f); lines.Scan(); {
		if !bytes.Contains(lines.Bytes(), []byte(macro)) {
			continue
		}
		words := strings.Fields(strings.TrimLeft(lines.Text(), "# \t"))
		if len(words) >= 3 && words[0] == "define" && words[1] == macro {
			n, err := strconv.Atoi(words[2])
			return n, err == nil
		}
	}
	return 0, false
}
