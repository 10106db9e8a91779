package kernel

import "math/bits"

// A Cuckoo maps a few words to numbers, with two loads and no branch. A word is
// in one of two slots, one in each half. Its hash is a word's own, so a slot's
// position holds the first bits of that, and its contents the rest and then the
// number: no key is left to compare. The assembly relies on the layout.
type Cuckoo struct {
	slots      []uint64
	seed, bits uint64
}

// CuckooSlots returns how many slots that many words need.
func CuckooSlots(words int) int { return 2 << bits.Len(uint(words+words/5+2)) }

// NewCuckoo returns an empty table in CuckooSlots(n) slots, for numbers below n.
func NewCuckoo(slots []uint64, seed uint64) *Cuckoo {
	c := &Cuckoo{slots, seed, uint64(bits.TrailingZeros(uint(len(slots) / 2)))}
	for i := range slots {
		slots[i] = c.none()
	}
	return c
}

// none is an empty slot, and the mask of a slot's number.
func (c *Cuckoo) none() uint64 { return 1<<(c.bits%64) - 1 }

// Add adds a word that is new. Rarely it finds no room, and leaves the table unusable.
func (c *Cuckoo) Add(word uint64, number uint32) bool {
	const mostMoves = 200
	hash, held := MixOne(word^c.seed), uint64(number)
	for move := range uint64(mostMoves) {
		at := hash >> (64 - c.bits)
		slot := &c.slots[move%2<<c.bits|at]
		ousted := *slot
		if *slot = hash<<c.bits | held; ousted == c.none() {
			return true
		}
		hash, held = bits.RotateLeft64(at<<(64-c.bits)|ousted>>c.bits, 32), ousted&c.none()
	}
	return false
}

// Find sets each of out to the number of a word, or to NoRow.
func (c *Cuckoo) Find(out []uint32, words []uint64) {
	out = out[:len(words)]
	up, down, none := c.bits%64, (64-c.bits)%64, c.none()
	first, second := c.slots[:len(c.slots)/2], c.slots[len(c.slots)/2:]
	for i := findCuckoo(c, out, words); i < len(words); i++ {
		hash := MixOne(words[i] ^ c.seed)
		other := bits.RotateLeft64(hash, 32)
		number := min(first[hash>>down]^hash<<up, second[other>>down]^other<<up)
		if number >= none {
			number = uint64(NoRow)
		}
		out[i] = uint32(number)
	}
}
