// Command cuenv installs CUDA toolkits without root and switches them per project.
package main

import (
	"os"

	"cuenv/cmd"
	_ "cuenv/internal/replay/early"
)

func main() {
	os.Exit(cmd.Main(os.Args, os.Environ(), os.Stdin, os.Stdout, os.Stderr))
}
