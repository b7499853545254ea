package infer

import "encoding/binary"

// needles finds many words in one pass, looking at only every fourth position.
// Searching for each by itself would take many times as long as reading the file.
type needles struct {
	words []string
	// starts holds, for each hash of four bytes, the words that have them at one of their first four offsets.
	starts [1 << hashBits][]needleStart
	any    [1 << hashBits]bool
}

type needleStart struct{ word, offset int }

const (
	stride   = 4
	hashBits = 14
	// shortestNeedle is the length from which four bytes at a multiple of the stride always lie within a word.
	shortestNeedle = 2*stride - 1
)

func hashOf(four []byte) uint32 {
	return binary.LittleEndian.Uint32(four) * 2654435761 >> (32 - hashBits)
}

func newNeedles(words []string) *needles {
	n := &needles{words: words}
	for index, word := range words {
		for offset := stride - 1; offset >= 0; offset-- {
			hash := hashOf([]byte(word[offset:]))
			n.starts[hash], n.any[hash] = append(n.starts[hash], needleStart{index, offset}), true
		}
	}
	return n
}

// find calls found with the index and the position of each word in text.
func (n *needles) find(text []byte, found func(word, at int)) {
	for i := 0; i+stride <= len(text); i += stride {
		hash := hashOf(text[i : i+stride])
		if !n.any[hash] {
			continue
		}
		for _, s := range n.starts[hash] {
			at, word := i-s.offset, n.words[s.word]
			if at >= 0 && at+len(word) <= len(text) && string(text[at:at+len(word)]) == word {
				found(s.word, at)
			}
		}
	}
}
