// Package program compiles source files with nvcc, and keeps the program for as long as nothing that it was made of changes.
package program

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"cuenv/internal/cache"
	"cuenv/internal/fault"
	"cuenv/internal/fsutil"
	"cuenv/internal/fsutil/scratch"
	"cuenv/internal/proc"
	"cuenv/shellinit"
)

// Build is one program.
type Build struct {
	NVCC         string
	Files, Flags []string
	// Links are libraries, as -l names them. Those that the program does not call are left out of it.
	Links []string
	Env   shellinit.Environ
	// Toolchain names the versions in use.
	Toolchain string
	Cache     cache.Dir
}

// variables are those that change what nvcc makes.
var variables = strings.Fields("PATH NVCC_PREPEND_FLAGS NVCC_APPEND_FLAGS NVCC_CCBIN CPATH CPLUS_INCLUDE_PATH C_INCLUDE_PATH LIBRARY_PATH")

// Program returns the path of the program, and compiles it first if need be.
// The cache holds a list of the files that the last build read, and the program under a name that follows from their contents.
func (b Build) Program(ctx context.Context, messages io.Writer) (string, error) {
	recipe := slices.Concat([]string{b.NVCC, b.Toolchain}, b.Flags, b.Links)
	for _, name := range variables {
		recipe = append(recipe, b.Env.Get(name))
	}
	for _, file := range b.Files {
		absolute, _ := filepath.Abs(file) // Compiling reports a working directory that has gone.
		recipe = append(recipe, file, absolute)
	}
	list := filepath.Join(b.Cache.Programs(), fmt.Sprintf("%x.inputs", sha256.Sum256([]byte(strings.Join(recipe, "\x00")))))
	known, _ := os.ReadFile(list) // Without it, there is no program to find.
	old, inputs, _ := strings.Cut(string(known), "\n")
	if path := programFor(list, inputs); fsutil.Direct.IsProgram(path) {
		return path, nil
	}
	path, inputs, err := b.compile(ctx, list, messages)
	if err != nil {
		return "", err
	}
	if regexp.MustCompile(`^[0-9a-f]{64}(\.exe)?$`).MatchString(old) && old != filepath.Base(path) {
		_ = os.Remove(filepath.Join(b.Cache.Programs(), old)) // Otherwise prune takes it.
	}
	return path, fsutil.Replace(list, []byte(filepath.Base(path)+"\n"+inputs), 0o666)
}

func programFor(list, inputs string) string {
	sum := sha256.New()
	fmt.Fprintln(sum, list)
	for path := range strings.SplitSeq(inputs, "\n") {
		data, err := os.ReadFile(path)
		fmt.Fprintf(sum, "%s %t %x\n", path, err == nil, sha256.Sum256(data))
	}
	return filepath.Join(filepath.Dir(list), fmt.Sprintf("%x", sum.Sum(nil))+fsutil.Exe)
}

func (b Build) compile(ctx context.Context, list string, messages io.Writer) (path, inputs string, err error) {
	dir, err := scratch.New(b.Cache.Scratch())
	if err = errors.Join(err, os.MkdirAll(b.Cache.Programs(), 0o777)); err != nil {
		return "", "", fault.WithHint(err, "set CUENV_CACHE to a directory that you can write to")
	}
	defer scratch.Remove(dir)
	files := slices.Clone(b.Files)
	for n, file := range files {
		if strings.ContainsAny(file, "\"$`,\n") { // nvcc hands names on to a shell.
			return "", "", fault.WithHint(fmt.Errorf("nvcc cannot take the name %q", file), "rename the file, or its directory")
		} else if strings.HasPrefix(file, "-") {
			files[n] = "./" + file
		}
		var rule strings.Builder
		if err := b.nvcc(ctx, &rule, messages, slices.Concat(b.Flags[:min(2, len(b.Flags))], []string{"-w", "-M", files[n]})); err != nil {
			return "", "", err
		}
		inputs += strings.Join(append(prerequisites(rule.String()), file), "\n") + "\n"
	}
	inputs += fsutil.Real(fsutil.Direct.FirstProgram(b.Env.List("PATH"), "g++"))
	path = programFor(list, inputs) // Before compiling, so that an edit meanwhile is noticed the next time.
	built := filepath.Join(dir, "program"+fsutil.Exe)
	if err := b.nvcc(ctx, messages, messages, slices.Concat(b.Flags, b.linkFlags(), files, []string{"-O2", "-o", built})); err != nil {
		return "", "", err
	}
	return path, inputs, os.Rename(built, path)
}

func (b Build) linkFlags() (flags []string) {
	if len(b.Files) > 1 { // One file's kernels may call another's functions.
		flags = append(flags, "-rdc=true")
	}
	if runtime.GOOS != "windows" {
		flags = append(flags, "-Xlinker", "--as-needed")
	}
	for _, name := range b.Links {
		flags = append(flags, "-l"+name)
	}
	return flags
}

func (b Build) nvcc(ctx context.Context, stdout, stderr io.Writer, args []string) error {
	cmd := exec.CommandContext(ctx, b.NVCC, args...)
	cmd.Env, cmd.Stdout, cmd.Stderr = b.Env.Pairs(), stdout, stderr
	proc.Prepare(cmd)
	if err := cmd.Run(); ctx.Err() != nil {
		return ctx.Err()
	} else if err != nil {
		return fmt.Errorf("%s does not compile", strings.Join(b.Files, ", "))
	}
	return nil
}

// prerequisites reads the rule for make that nvcc -M prints, which has a file on each line.
func prerequisites(rule string) (paths []string) {
	_, rule, _ = strings.Cut(rule, " : ")
	for line := range strings.Lines(rule) {
		if path := strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(line), `\`)); path != "" {
			paths = append(paths, strings.ReplaceAll(path, `\ `, " "))
		}
	}
	return paths
}
