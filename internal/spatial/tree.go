package spatial

// leafItems is the least number of items in a leaf, and half of what makes a node.
const leafItems = 4

// pileItems is the least number of items in a pile.
const pileItems = 8 * leafItems

// A tree halves a stretch of items again and again, and keeps the boxes of both
// halves of each node. Those are found from where the node is cut, which no
// other node shares, so there are no pointers and many stretches can use one tree.
type tree struct{ halves boxes }

// slot numbers the low half of the node that is cut at middle. Its high half is the next.
func slot(middle int) int { return middle / leafItems * 2 }

// slots counts the halves that a tree may have.
func slots(items int) int { return slot(items) + 2 }

// cut returns where a stretch is halved, unless it is a leaf.
func cut(from, to int) (middle int, isLeaf bool) { return (from + to) / 2, to-from < 2*leafItems }

func (t tree) node(middle int) (low, high *box) {
	return t.halves.at(slot(middle)), t.halves.at(slot(middle) + 1)
}

// isPile reports that a stretch is many items at one point, such as addresses that were all placed at their town's centre.
func (t tree) isPile(from, to int) bool { return to-from >= pileItems && t.isOnePoint(from, to) }

func (t tree) isOnePoint(from, to int) bool {
	middle, _ := cut(from, to)
	low, high := t.node(middle)
	return low.isPoint() && *low == *high
}

// fill makes the nodes of a stretch that is not empty, and returns its box.
func (t tree) fill(from, to int, item func(i int) box) box {
	middle, isLeaf := cut(from, to)
	if isLeaf {
		all := item(from)
		for i := from + 1; i < to; i++ {
			next := item(i)
			all.include(&next)
		}
		return all
	}
	low, high := t.node(middle)
	*low, *high = t.fill(from, middle, item), t.fill(middle, to, item)
	all := *low
	all.include(high)
	return all
}

// A query asks for the leaves whose gap from a box is at most reach.
type query struct {
	box
	reach float64
	// few, if set, is how many of the first items of a pile are wanted.
	few int
	// sums measures the sum of the distances along the axes, in place of the straight one.
	sums bool
}

// gap returns the square of the least distance to anything in b.
func (q *query) gap(b *box) float64 {
	if !q.sums {
		return q.box.gap(b)
	}
	sum := 0.0
	for axis := range axes {
		sum += max(0, b[axis]-q.box[axes+axis], q.box[axis]-b[axes+axis])
	}
	return sum * sum
}

// search visits leaves, the nearer half first. Visit may lower the reach.
func (t tree) search(q *query, from, to int, visit func(from, to int)) {
	for {
		middle, isLeaf := cut(from, to)
		if isLeaf {
			visit(from, to)
			return
		}
		low, high := t.node(middle)
		if q.few > 0 && t.isPile(from, to) {
			visit(from, from+min(q.few, to-from))
			return
		}
		nearGap, farGap := q.gap(low), q.gap(high)
		nearFrom, nearTo := from, middle
		if farGap < nearGap {
			nearGap, farGap, nearFrom, nearTo, to = farGap, nearGap, middle, to, middle
		} else {
			from = middle
		}
		if nearGap > q.reach {
			return
		}
		if farGap > q.reach {
			from, to = nearFrom, nearTo
			continue
		}
		if t.search(q, nearFrom, nearTo, visit); farGap > q.reach {
			return
		}
	}
}

// overlapping visits in order the leaves whose boxes overlap one of the plane, while visit says to go on.
func (t tree) overlapping(b *box, from, to int, visit func(from, to int) (goOn bool)) (goOn bool) {
	for {
		middle, isLeaf := cut(from, to)
		if isLeaf {
			return visit(from, to)
		}
		low, high := t.node(middle)
		switch inLow, inHigh := b.overlaps(low), b.overlaps(high); {
		case !inLow && !inHigh:
			return true
		case !inHigh:
			to = middle
		case inLow && !t.overlapping(b, from, middle, visit):
			return false
		default:
			from = middle
		}
	}
}
