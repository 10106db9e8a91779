package kernel

import "sync/atomic"

// BucketSlots is how many slots of a hash table share a cache line.
const BucketSlots = 8

// Seek looks through one bucket of table for each hash: the one that the
// hash's high half picks. It stops at the first slot whose low half is zero or
// whose high half is the hash's low half, or else at the last, and puts that
// slot's index in at and its contents in found. Empty slots may be filled meanwhile.
func Seek(at []uint32, found, table, hashes []uint64) {
	_ = table[BucketSlots:]
	seek(at[:len(hashes)], found[:len(hashes)], table, hashes)
}

// Home returns the first slot of a hash's bucket.
func Home(hash uint64, slots int) uint32 {
	return uint32(hash>>32*uint64(slots/BucketSlots)>>32) * BucketSlots
}

func seekGo(at []uint32, found, table, hashes []uint64) {
	// The first loop has no branch on what it loads, so its cache misses overlap.
	for i, hash := range hashes {
		at[i] = Home(hash, len(table))
		found[i] = atomic.LoadUint64(&table[at[i]])
	}
	for i, hash := range hashes {
		slot, index := found[i], at[i]
		for uint32(slot) != 0 && uint32(slot>>32) != uint32(hash) && index%BucketSlots != BucketSlots-1 {
			index++
			slot = atomic.LoadUint64(&table[index])
		}
		at[i], found[i] = index, slot
	}
}
