package doctor

import (
	"regexp"
	"slices"
	"strings"

	"cuenv/internal/cuda"
	"cuenv/internal/ui"
	"cuenv/shellinit"
)

// Variables lists, as NAME=VALUE, those that bear on CUDA. Flags and addresses may hold secrets, and are left out.
func Variables(env shellinit.Environ) (pairs []string) {
	for _, name := range slices.Concat(homeVariables, []string{"CUDACXX", "CUDAHOSTCXX", "NVCC_CCBIN", "CC", "CXX", "CUDAARCHS",
		cuda.TorchArchVariable, "CUDA_VISIBLE_DEVICES", "CONDA_PREFIX", "VIRTUAL_ENV", "PATH", "LD_LIBRARY_PATH"}) {
		if value := env.Get(name); value != "" {
			pairs = append(pairs, name+"="+value)
		}
	}
	return pairs
}

// Anonymous takes the home directory, the user's names and the secrets of env out of text.
func Anonymous(text, home string, users []string, env shellinit.Environ) string {
	text = ui.HideSecrets(text)
	secret := regexp.MustCompile(`(?i)token|secret|passw|credential|_key$`)
	for name, value := range env {
		if len(value) >= 6 && secret.MatchString(name) {
			text = strings.ReplaceAll(text, value, "***")
		}
	}
	text = regexp.MustCompile(`(?i)((?:token|secret|passw\w*|key)=)\S+`).ReplaceAllString(text, "$1***")
	if len(home) > 1 {
		text = regexp.MustCompile(regexp.QuoteMeta(home)+`([/\\:\s"']|$)`).ReplaceAllString(text, "~$1")
	}
	// Only paths are searched, since a user may be called cuda or nvidia.
	return regexp.MustCompile(`[/\\]\S*`).ReplaceAllStringFunc(text, func(path string) string {
		for _, user := range users {
			if user == "" || user == "home" {
				continue
			}
			word := regexp.MustCompile(`(?i)(^|[^\pL\d])` + regexp.QuoteMeta(user) + `([^\pL]|$)`)
			for range 2 { // Two in a row share the slash between them.
				path = word.ReplaceAllString(path, "${1}<user>$2")
			}
		}
		return path
	})
}
