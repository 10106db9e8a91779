package kernel

import (
	"slices"
	"testing"
)

func FuzzSeek(f *testing.F) {
	fuzzLevels(f, func(t *testing.T, data []byte) {
		table, hashes := make([]uint32, 3*BucketSlots), make([]uint64, len(data))
		for i, b := range data {
			table[i%len(table)] = uint32(b%16)<<28 | uint32(b)
			hashes[i] = uint64(i)*0x9e3779b9<<32 | uint64(b%15)<<28 | uint64(i%256)
		}
		table[len(data)%len(table)] = 0
		at, rows := make([]uint32, len(hashes)), make([]uint32, len(hashes))
		Seek(at, rows, table, hashes, 1<<28-1)
		for i, hash := range hashes {
			want := home(hash, len(table))
			for table[want] != 0 && table[want]>>28 != uint32(hash)>>28 {
				want = (want + 1) % uint32(len(table))
			}
			if at[i] != want || rows[i] != table[want]%(1<<28)-1 {
				t.Fatalf("level %d: %#x is at slot %d, want %d", level, hash, at[i], want)
			}
		}
	})
}

func scrambled(data []byte) []uint64 {
	words := make([]uint64, len(data))
	for i, b := range data {
		words[i] = MixOne(uint64(b))
	}
	return words
}

func FuzzMix(f *testing.F) {
	fuzzLevels(f, func(t *testing.T, data []byte) {
		words, hashes := scrambled(data), scrambled(data)
		slices.Reverse(hashes)
		Mix(hashes, words, 77)
		for i, word := range words {
			if want := MixOne(word ^ words[len(words)-1-i] ^ 77); hashes[i] != want {
				t.Fatalf("level %d: hash %d is %#x, want %#x", level, i, hashes[i], want)
			}
		}
	})
}

func FuzzAgreeing(f *testing.F) {
	fuzzLevels(f, func(t *testing.T, data []byte) {
		words, others, rows, want := scrambled(data), scrambled(data), make([]uint32, len(data)), len(data)
		for i, b := range slices.Backward(data) {
			if b%3 == 0 {
				others[i], rows[i] = 0, NoRow
			} else if b%32 == 1 {
				others[i], want = others[i]^1<<(i%64), i
			}
		}
		if got := Agreeing(words, others, rows); got != want {
			t.Fatalf("level %d: %d words agree, want %d", level, got, want)
		}
	})
}

func FuzzAgreeingText(f *testing.F) {
	fuzzLevels(f, func(t *testing.T, data []byte) {
		other, spans, rows := slices.Clone(data), make([]Span, len(data)), make([]uint32, len(data))
		for i, b := range data {
			if spans[i] = NewSpan(i, min(int(b), len(data)-i)); b%5 == 0 {
				rows[i] = NoRow
			}
		}
		if len(data)%4 != 0 {
			other[len(data)*3/4]++
		}
		words, others := make([]uint64, len(data)), make([]uint64, len(data))
		KeyWords(words, data, spans)
		KeyWords(others, other, spans)
		for from := 0; from < len(spans); from++ {
			want := from
			for want < len(spans) && (rows[want] == NoRow || slices.Equal(spans[want].In(data), spans[want].In(other))) {
				want++
			}
			if got := from + AgreeingText(words[from:], others[from:], rows[from:], data, other); got != want {
				t.Fatalf("level %d: texts agree from %d up to %d, want %d", level, from, got, want)
			}
			from = want
		}
	})
}

func FuzzSieve(f *testing.F) {
	fuzzLevels(f, func(t *testing.T, data []byte) {
		words, sieve := scrambled(data), NewSieve(make([]uint64, 4), firstMultiplier)
		added := words[:len(words)/4]
		for _, word := range added {
			sieve.Add(word)
		}
		var want []uint32
		for i, word := range words {
			if slices.ContainsFunc(added, func(other uint64) bool { return sieve.bit(other) == sieve.bit(word) }) {
				want = append(want, uint32(i))
			}
		}
		if got := sieve.Sift(make([]uint32, len(words)), words); !slices.Equal(got, want) {
			t.Fatalf("level %d: %v pass, want %v", level, got, want)
		}
	})
}

func FuzzCuckoo(f *testing.F) {
	fuzzLevels(f, func(t *testing.T, data []byte) {
		numbers, words := map[uint64]uint32{}, make([]uint64, len(data))
		for i, b := range data {
			if words[i] = uint64(i/2) << (b % 64); b%3 != 0 && i%2 == 0 {
				numbers[words[i]] = uint32(i)
			}
		}
		// Under the seed 0 the word 0 has the hash of an empty slot.
		c := NewCuckoo(make([]uint64, CuckooSlots(len(data))), 0)
		for word, number := range numbers {
			if !c.Add(word, number) {
				return
			}
		}
		got := make([]uint32, len(words))
		c.Find(got, words)
		for i, word := range words {
			if want, ok := numbers[word]; ok && got[i] != want || !ok && got[i] != NoRow {
				t.Fatalf("level %d: %#x has the number %d, want %d (%v)", level, word, got[i], want, ok)
			}
		}
	})
}

func TestCuckooSeldomLacksRoom(t *testing.T) {
	const words, tries = 850, 200
	failures := 0
	for seed := range uint64(tries) {
		c := NewCuckoo(make([]uint64, CuckooSlots(words)), MixOne(seed))
		for i := range uint32(words) {
			if !c.Add(uint64(i)<<(seed%50), i) {
				failures++
				break
			}
		}
	}
	if failures > tries/10 {
		t.Errorf("%d of %d tables of regular words failed", failures, tries)
	}
}
