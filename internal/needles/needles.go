// Package needles finds many words in one pass, looking at only every fourth position.
// Searching for each by itself would take many times as long as reading the text.
package needles

import "encoding/binary"

// Set is some words, of Shortest bytes or more.
type Set struct {
	Words []string
	// bucket numbers, for each hash of four bytes, the list of the words that have them at one of their first four offsets.
	bucket  [1 << hashBits]uint16
	buckets [][]start
}

type start struct{ word, offset int }

const (
	stride   = 4
	hashBits = 16
	// Shortest is the length from which four bytes at a multiple of the stride always lie within a word.
	Shortest = 2*stride - 1
)

func hashOf(four []byte) uint32 {
	return binary.LittleEndian.Uint32(four) * 2654435761 >> (32 - hashBits)
}

// New returns the set of words. It panics on one that is too short.
func New(words []string) *Set {
	s := &Set{Words: words, buckets: make([][]start, 1)}
	for index, word := range words {
		if len(word) < Shortest {
			panic("needle too short: " + word)
		}
		for offset := stride - 1; offset >= 0; offset-- {
			n := &s.bucket[hashOf([]byte(word[offset:]))]
			if *n == 0 {
				*n, s.buckets = uint16(len(s.buckets)), append(s.buckets, nil)
			}
			s.buckets[*n] = append(s.buckets[*n], start{index, offset})
		}
	}
	return s
}

// Find calls found with the index and the position of each word in text.
func (s *Set) Find(text []byte, found func(word, at int)) {
	for i := 0; i+stride <= len(text); i += stride {
		n := s.bucket[hashOf(text[i:i+stride])]
		if n == 0 {
			continue
		}
		for _, candidate := range s.buckets[n] {
			at, word := i-candidate.offset, s.Words[candidate.word]
			if at >= 0 && at+len(word) <= len(text) && text[at+len(word)-1] == word[len(word)-1] && string(text[at:at+len(word)]) == word {
				found(candidate.word, at)
			}
		}
	}
}
