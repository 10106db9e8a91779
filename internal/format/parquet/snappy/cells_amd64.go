//go:build !purego

package snappy

import (
	"slices"

	"github.com/tenon/tenon/internal/kernel"
)

var level = slices.Max(kernel.Levels())

// shortCells is cell for as long as cells are short and far from the end.
func (e *cellEncoder) shortCells() {
	if level >= kernel.AVX2 && e.at-e.written <= longestShortLiteral {
		shortCellsAVX2(e)
	}
}

//go:noescape
func shortCellsAVX2(e *cellEncoder)
