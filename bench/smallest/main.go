// Command smallest is the least that a shim written in Go can do: the yardstick for cuenv's.
package main

import "syscall"

// target is set by the linker.
var target string

func main() {
	panic(syscall.Exec(target, []string{target}, syscall.Environ()))
}
