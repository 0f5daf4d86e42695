package stamp

import (
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"sync"

	"k8s.io/apimachinery/pkg/types"
)

// Source derives values from a seed. Each depends on its label and on how often
// that label was used, so one more request does not shift all later values.
type Source struct {
	seed uint64

	mu   sync.Mutex
	uses map[string]uint64
}

// NewSource returns a source on which no label has been used.
func NewSource(seed uint64) *Source {
	return &Source{seed: seed, uses: map[string]uint64{}}
}

// Number uses a label.
func (s *Source) Number(label string) uint64 {
	sum := s.digest(label)
	s.Use(label)
	return binary.BigEndian.Uint64(sum[:])
}

// UID returns a version 4 UUID, the same one until Use is called with the label.
func (s *Source) UID(label string) types.UID {
	b := s.digest(label)
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return types.UID(fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:16]))
}

// Use moves a label on to its next value.
func (s *Source) Use(label string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.uses[label]++
}

func (s *Source) digest(label string) [sha256.Size]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	input := binary.BigEndian.AppendUint64(nil, s.seed)
	input = binary.BigEndian.AppendUint64(input, s.uses[label])
	return sha256.Sum256(append(input, label...))
}
