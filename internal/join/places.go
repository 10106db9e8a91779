package join

import (
	"sync"

	"github.com/tenon/tenon/internal/table"
)

// A packedPlace is a table.Place in one word, never zero: the number of its name above its line.
type packedPlace uint64

const lineBits = 44

type places struct {
	mu     sync.Mutex
	tables []table.Place
}

func (p *places) packAll(packed []packedPlace, locate func(row int) table.Place) {
	var current table.Place
	var number packedPlace
	for row := range packed {
		place := locate(row)
		if number == 0 || place.Name != current.Name {
			current, number = place, p.number(place)
		}
		packed[row] = number<<lineBits | packedPlace(place.Line)
	}
}

func (p *places) number(place table.Place) packedPlace {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, known := range p.tables {
		if known.Name == place.Name {
			return packedPlace(i + 1)
		}
	}
	p.tables = append(p.tables, place)
	return packedPlace(len(p.tables))
}

func (p *places) unpack(packed packedPlace) table.Place {
	p.mu.Lock()
	defer p.mu.Unlock()
	place := p.tables[packed>>lineBits-1]
	place.Line = int64(packed & (1<<lineBits - 1))
	return place
}
