package explain

import (
	"bytes"
	"hash/maphash"
	"maps"
	"slices"
	"strings"
)

// These bound the memory and the time that any log takes.
const (
	maxMatches     = 400
	maxMatchesEach = 24
	maxRemembered  = 1 << 16
	maxClueTries   = 2000
	maxQuoted      = 200
)

// match is a rule at the first line that shows it with these groups.
type match struct {
	*rule
	groups map[string]string
	// passage counts those of the log, so that rules which apply to one line can be told.
	passage, line int
	text          string
}

// scanner gathers a log's matches and clues.
type scanner struct {
	rulebook
	matches []match
	clues   map[string]string
	// tries counts, for a clue, the lines that were tried, and for any other rule its matches.
	tries    []int
	seen     map[uint64]bool
	seed     maphash.Seed
	passages int
	squeezed []byte
	hits     []int
}

func newScanner() *scanner {
	book := rules()
	return &scanner{rulebook: book, clues: map[string]string{}, tries: make([]int, len(book.rules)), seen: map[uint64]bool{},
		seed: maphash.MakeSeed()}
}

func (s *scanner) spent(n int) bool {
	if r := s.rules[n]; r.isClue() && r.Name != "numbered" {
		return s.tries[n] >= maxClueTries
	}
	return s.tries[n] >= maxMatchesEach
}

// rulesFor lists, in their order, the rules of which text holds one of the texts.
func (s *scanner) rulesFor(text []byte) []int {
	s.squeezed, s.hits = squeeze(s.squeezed[:0], text), s.hits[:0]
	s.texts.Find(s.squeezed, func(word, _ int) {
		if n := s.ruleOf[word]; !s.spent(n) && !slices.Contains(s.hits, n) {
			s.hits = append(s.hits, n)
		}
	})
	slices.Sort(s.hits)
	return s.hits
}

// isRepeat reports whether the last text was seen before, apart from its line numbers and times.
func (s *scanner) isRepeat() bool {
	n, inNumber := 0, true
	for _, c := range s.squeezed {
		if digit := c-'0' <= 9; !digit || !inNumber {
			s.squeezed[n], n, inNumber = c, n+1, c == ':' || c == '[' || c == '(' && n > 2 && bytes.IndexByte(s.squeezed[max(0, n-4):n], '.') >= 0
		}
	}
	sum := maphash.Bytes(s.seed, s.squeezed[:n])
	if s.seen[sum] {
		return true
	}
	if len(s.seen) == maxRemembered {
		clear(s.seen)
	}
	s.seen[sum] = true
	return false
}

func (s *scanner) read(p *passage) {
	if len(s.rulesFor(p.text)) == 0 || len(s.matches) >= maxMatches || s.isRepeat() {
		return
	}
	// Whether lines were wrapped is a guess, so each rule that fails on one reading gets the other.
	var applied []int
	whole := func() { applied = append(applied, s.try(p.parts[0].number, p.text, applied)...) }
	if p.hard() || len(p.parts) == 1 {
		whole()
	}
	if skipped := slices.Clone(applied); len(p.parts) > 1 {
		for n, part := range p.parts {
			applied = append(applied, s.try(part.number, p.line(n), skipped)...)
		}
		if !p.hard() {
			whole()
		}
	}
}

// try applies the rules to one text, and returns those that gave something new.
func (s *scanner) try(number int, raw []byte, skipped []int) (applied []int) {
	s.passages++
	text := strings.TrimSpace(string(raw))
	english, hits := text, s.rulesFor(raw)
	for _, n := range hits {
		if r := s.rules[n]; r.English != "" {
			english = r.pattern().ReplaceAllString(english, r.English)
		}
	}
	if english != text {
		hits = s.rulesFor([]byte(english))
	}
	for _, n := range hits {
		r := s.rules[n]
		if r.English != "" || slices.Contains(skipped, n) {
			continue
		}
		groups := r.groupsIn(english)
		if code, numbered := s.byCode[groups["code"]]; numbered {
			n, r = code, s.rules[code]
		}
		if r.isClue() {
			s.note(n, groups)
		} else if groups != nil {
			applied = append(applied, n)
			s.keep(n, match{r, groups, s.passages, number, text})
		}
	}
	return applied
}

// groupsIn returns nil if the rule does not apply.
func (r *rule) groupsIn(text string) map[string]string {
	found := r.pattern().FindStringSubmatch(text)
	if found == nil || r.Not != "" && r.not().MatchString(text) {
		return nil
	}
	groups := map[string]string{}
	for n, name := range r.pattern().SubexpNames() {
		if name != "" && found[n] != "" {
			groups[name] = strings.Clone(found[n][:min(len(found[n]), maxQuoted)])
		}
	}
	return groups
}

// note keeps the first value of each clue.
func (s *scanner) note(n int, groups map[string]string) {
	r := s.rules[n]
	if r.Name == "numbered" { // It only hands on to the rule for the number.
		return
	}
	if s.tries[n]++; groups == nil {
		return
	}
	if s.tries[n] = maxClueTries; r.Sets != "" {
		groups[r.Sets] = "yes"
	}
	maps.Copy(groups, s.clues)
	s.clues = groups
}

func (s *scanner) keep(n int, m match) {
	if !slices.ContainsFunc(s.matches, func(earlier match) bool { return earlier.rule == m.rule && maps.Equal(earlier.groups, m.groups) }) {
		m.text = quote(m.text)
		s.matches, s.tries[n] = append(s.matches, m), s.tries[n]+1
	}
	if m.Pattern == "" {
		s.tries[n] = maxMatchesEach
	}
}

// quote shortens a line. The message of a long one is usually at its end.
func quote(line string) string {
	runes := []rune(line)
	if len(runes) > maxQuoted {
		return string(runes[:maxQuoted/4]) + " ... " + string(runes[len(runes)-maxQuoted*3/4+len(" ... "):])
	}
	return string(runes)
}
