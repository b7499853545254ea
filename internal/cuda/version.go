package cuda

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"cuenv/versions"
)

// Version reads the toolkit's version from its files, or returns "".
// Partial installs lack version.json, and then only major and minor are known.
func (h Home) Version() versions.Version {
	if version := cmp.Or(h.versionFromJSON(), h.versionFromText()); version != "" {
		return version
	}
	n, ok := h.files.Define(h.path("include/cuda_runtime_api.h"), "CUDART_VERSION")
	if !ok {
		return ""
	}
	return numeric(fmt.Sprintf("%d.%d", n/1000, n%1000/10))
}

// versionFile is the part of NVIDIA's version.json that names the release.
type versionFile struct {
	CUDA struct {
		Name    string `json:"name"`
		Version string `json:"version"`
	} `json:"cuda"`
}

func (h Home) versionFromJSON() versions.Version {
	var file versionFile
	data, err := h.files.Read(h.path("version.json"))
	if err != nil || json.Unmarshal(data, &file) != nil {
		return ""
	}
	version := numeric(file.CUDA.Version)
	if len(version)-len(version.Truncate(2)) > len(".999") { // Some releases put a date there: 12.2.20230823.
		return version.Truncate(2)
	}
	return version
}

func (h Home) versionFromText() versions.Version {
	text, _ := h.files.ReadText(h.path("version.txt"))
	return versionAfter("CUDA Version ", text)
}

// AskVersion runs nvcc, for a toolkit whose files do not say.
func (h Home) AskVersion(ctx context.Context) versions.Version {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	out, _ := exec.CommandContext(ctx, h.NVCC(), "-V").Output()
	return versionAfter("release ", string(out))
}

func versionAfter(label, text string) versions.Version {
	_, rest, _ := strings.Cut(text, label)
	return numeric(rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789."))])
}

func numeric(text string) versions.Version {
	version, _ := versions.ParseVersion(text)
	if !strings.Contains(string(version), ".") {
		return ""
	}
	return version
}
