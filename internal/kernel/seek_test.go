package kernel

import "testing"

func FuzzSeek(f *testing.F) {
	fuzzLevels(f, func(t *testing.T, data []byte) {
		table, hashes := make([]uint64, 5*BucketSlots), make([]uint64, len(data))
		for i, b := range data {
			table[i%len(table)] = uint64(b%16)<<32 | uint64(b)
			hashes[i] = uint64(i)*0x9e3779b9<<32 | uint64(b%32)
		}
		at, found := make([]uint32, len(hashes)), make([]uint64, len(hashes))
		Seek(at, found, table, hashes)
		for i, hash := range hashes {
			want := Home(hash, len(table))
			for last := want + BucketSlots - 1; want < last && table[want]<<32 != 0 && table[want]>>32 != hash<<32>>32; {
				want++
			}
			if at[i] != want || found[i] != table[want] {
				t.Fatalf("level %d: %#x is at slot %d, want %d", level, hash, at[i], want)
			}
		}
	})
}
