package shellinit

import (
	"encoding/base64"
	"slices"
	"strconv"
	"strings"
)

// JournalVariable carries what Undo needs, so that subshells and child programs inherit it.
const JournalVariable = "_CUENV_JOURNAL"

const journalFormat = "1"

// journal remembers one applied change.
type journal struct {
	steps []step
	// retired are PATH entries of earlier changes. A virtualenv's deactivate
	// restores a saved PATH, and would bring them back for good.
	retired []step
}

type step struct {
	edit
	before *string // nil if the variable was unset
	copies int     // how often the user's own list held the entry
}

func (j journal) undo(env Environ) {
	for _, s := range slices.Concat(j.steps, j.retired) {
		if s.inList {
			s.removeEntry(env)
		} else if value := env.lookup(s.name); value != nil && *value == s.value {
			env.restore(s.name, s.before)
		}
	}
}

func (s step) removeEntry(env Environ) {
	list := env.List(s.name)
	if count(list, s.value) <= s.copies {
		return
	}
	i := slices.Index(list, s.value)
	if list = slices.Delete(list, i, i+1); len(list) == 0 {
		env.restore(s.name, s.before)
	} else {
		env.Set(s.name, strings.Join(list, separator))
	}
}

// retiredFor lists the PATH entries to keep watching for, once this journal is replaced.
func (j journal) retiredFor(env Environ) []step {
	if env.Get("VIRTUAL_ENV") == "" {
		return nil
	}
	retired := j.retired
	for _, s := range j.steps {
		if s.name == "PATH" && !slices.ContainsFunc(retired, func(r step) bool { return r.edit == s.edit }) {
			retired = append(retired, s)
		}
	}
	return retired
}

// The journal is NUL-separated rather than JSON, because values need not be UTF-8.
// After the format number, each step has these fields.
const (
	fieldKind = iota
	fieldName
	fieldValue
	fieldBefore // "=" and the value, or empty if unset
	fieldCopies
	fieldCount
)

const (
	kindSet     = "set"
	kindEntry   = "entry"
	kindRetired = "retired"
)

func (j journal) store(env Environ) {
	fields := []string{journalFormat}
	for i, s := range slices.Concat(j.steps, j.retired) {
		kind, before := kindSet, ""
		if i >= len(j.steps) {
			kind = kindRetired
		} else if s.inList {
			kind = kindEntry
		}
		if s.before != nil {
			before = "=" + *s.before
		}
		fields = append(fields, kind, s.name, s.value, before, strconv.Itoa(s.copies))
	}
	if len(fields) > 1 {
		env[JournalVariable] = base64.RawURLEncoding.EncodeToString([]byte(strings.Join(fields, "\x00")))
	}
}

// loadJournal treats a damaged journal as none: the shell must stay usable.
func loadJournal(env Environ) journal {
	data, err := base64.RawURLEncoding.DecodeString(env[JournalVariable])
	fields := strings.Split(string(data), "\x00")
	if err != nil || fields[0] != journalFormat || (len(fields)-1)%fieldCount != 0 {
		return journal{}
	}
	var j journal
	for f := range slices.Chunk(fields[1:], fieldCount) {
		s := step{edit: edit{name: f[fieldName], value: f[fieldValue], inList: f[fieldKind] != kindSet}}
		if s.copies, err = strconv.Atoi(f[fieldCopies]); err != nil || s.copies < 0 || !isVariableName(s.name) {
			return journal{}
		}
		if before, wasSet := strings.CutPrefix(f[fieldBefore], "="); wasSet {
			s.before = &before
		}
		if f[fieldKind] == kindRetired {
			j.retired = append(j.retired, s)
		} else {
			j.steps = append(j.steps, s)
		}
	}
	return j
}

// isVariableName guards names, which shells are given unquoted.
func isVariableName(name string) bool {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"
	return name != "" && strings.Contains(letters, name[:1]) && strings.Trim(name, letters+"0123456789") == ""
}
