package window

// A grid tracks windows whose bounds do not depend on the rows. Its panes are
// the cells between one bound and the next.
type grid[K comparable] struct {
	scheme  Scheme
	cells   table[gridCell]
	byStart map[int64]Pane // the cells in no closed window, which may still get rows
	waiting queue          // the same cells, by start

	recent     Span // the cell of the last row, which is likely the next row's too
	recentPane Pane

	// Sliding windows share cells. These, in time order, are also in the window after the last one closed.
	carried []Pane
	last    Span
}

type gridCell struct {
	start       int64
	firstWindow Span
}

func (*grid[K]) Expect([]K) {}

func (g *grid[K]) Place(t int64, _ K) Pane {
	if g.recent.Holds(t) {
		return g.recentPane
	}
	cell, first := g.scheme.cell(t)
	pane, found := g.byStart[cell.Start]
	if !found {
		pane = g.cells.add(gridCell{cell.Start, first})
		g.byStart[cell.Start] = pane
		g.waiting.push(queued{cell.Start, pane})
	}
	g.recent, g.recentPane = cell, pane
	return pane
}

func (g *grid[K]) Close(watermark int64) (Closed, bool) {
	var next Span
	switch {
	case len(g.carried) > 0:
		next = Span{g.last.Start + g.scheme.step, g.last.End + g.scheme.step}
	case len(g.waiting) > 0:
		next = g.cells.of[g.waiting[0].pane].firstWindow
	default:
		return Closed{}, false
	}
	if next.End > watermark {
		return Closed{}, false
	}
	panes := g.carried
	for len(g.waiting) > 0 && g.waiting[0].time < next.End {
		cell := g.waiting.pop()
		delete(g.byStart, cell.time)
		panes = append(panes, cell.pane)
	}
	nextStart := next.End
	if g.scheme.kind == sliding {
		nextStart = next.Start + g.scheme.step
	}
	spent := 0
	for ; spent < len(panes) && g.cells.of[panes[spent]].start < nextStart; spent++ {
		g.cells.remove(panes[spent])
	}
	g.last, g.carried = next, panes[spent:]
	return Closed{next, panes, panes[:spent]}, true
}
