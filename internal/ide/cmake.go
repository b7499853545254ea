package ide

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"cuenv/internal/cuda"
	"cuenv/internal/fsutil"
	"cuenv/internal/proc"
	"cuenv/shellinit"
)

const presetsFile = "CMakeUserPresets.json"

// presetsVersion is the first that needs no generator to be named: CMake 3.21.
const presetsVersion = 3

func (p Project) cmake() []file {
	return []file{{presetsFile, p.mergePresets, "run `cmake --preset cuenv`, then `cmake --build --preset cuenv`"}}
}

func (p Project) mergePresets(text string) (string, error) {
	// CMake sets this as it enables the language, so a cache variable of that name has no effect.
	rules, err := proc.GeneratedFile(p.Inventory, "includes-for-clangd.cmake", "set(CMAKE_CUDA_USE_RESPONSE_FILE_FOR_INCLUDES 0)\n")
	if err != nil {
		return "", err
	}
	return editJSON(text, func(root node) {
		version := root.member("version", hujson.Int(presetsVersion))
		if n, _ := strconv.Atoi(version.text()); n < presetsVersion {
			version.value.Value = hujson.Int(presetsVersion)
		}
		p.configure(root.arrayAt("configurePresets").own(), rules)
		for _, kind := range []string{"buildPresets", "testPresets"} {
			root.arrayAt(kind).own().set("configurePreset", ownName)
		}
	})
}

// binaryDir is the preset's, inside the project. Each toolchain has its own, since CMake keeps the first that it saw.
func (p Project) binaryDir() string {
	var parts []string
	for _, active := range p.Activation.Active {
		parts = append(parts, active.Tool+"-"+string(active.Version))
	}
	return "build/" + strings.Join(parts, "_")
}

func (p Project) configure(preset node, rules string) {
	preset.set("displayName", p.Activation.Summary())
	preset.set("binaryDir", "${sourceDir}/"+p.binaryDir())
	if !p.Host.IsWindows() { // There a command line is too short to do without response files.
		preset.objectAt("cacheVariables").set("CMAKE_EXPORT_COMPILE_COMMANDS", "ON")
		preset.objectAt("cacheVariables").set("CMAKE_USER_MAKE_RULES_OVERRIDE_CUDA", asPresetText(rules))
	}
	// Visual Studio's generators take the toolkit from the toolset alone, and the others refuse one.
	if generator := preset.textAt("generator"); p.Host.IsWindows() && (generator == "" || strings.HasPrefix(generator, "Visual Studio")) {
		preset.set("toolset", "cuda="+asPresetText(p.Toolkit.Path))
	} else if strings.HasPrefix(preset.textAt("toolset"), "cuda=") {
		preset.remove("toolset")
	}
	preset.objectAt("cacheVariables").set("CMAKE_CUDA_COMPILER",
		asPresetText(strings.ReplaceAll(cuda.HomeAt(fsutil.Direct, p.Toolkit.Path).NVCC(), `\`, "/")))

	// The names are noted, so that a variable of an earlier selection can be told from one of the user's.
	env := p.presetEnvironment()
	names := slices.Sorted(maps.Keys(env))
	for _, name := range preset.objectAt("vendor").objectAt(ownName).arrayAt("environment").texts() {
		if !slices.Contains(names, name) {
			preset.objectAt("environment").remove(name)
		}
	}
	preset.objectAt("vendor").objectAt(ownName).arrayAt("environment").keep(names, func(string) bool { return true })
	for _, name := range names {
		preset.objectAt("environment").set(name, env[name])
	}
}

// presetEnvironment returns the change for a shell with no hook. Only PATH goes on into the caller's
// own: another list may be unset there, and would then end in an empty entry, which means the working directory.
func (p Project) presetEnvironment() shellinit.Environ {
	const inherited = "\x01"
	base := shellinit.Environ{}
	for _, name := range p.Activation.Change.Names() {
		if value := p.World.Getenv(name); value != "" {
			base[name] = value
		}
	}
	base["PATH"] = inherited
	env := p.Activation.Change.Apply(base)
	delete(env, shellinit.JournalVariable)
	for name, value := range env {
		env[name] = strings.ReplaceAll(asPresetText(value), inherited, "$penv{PATH}")
	}
	return env
}

func asPresetText(text string) string { return strings.ReplaceAll(text, "$", "${dollar}") }
