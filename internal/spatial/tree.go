package spatial

// leafItems is the least number of items in a leaf, and half of what makes a node.
const leafItems = 4

// A tree halves a stretch of items again and again, and keeps the boxes of both
// halves of each node. Those are found from where the node is cut, which no
// other node shares, so there are no pointers and many stretches can use one tree.
type tree struct{ halves boxes }

func treeSize(items int) int { return (items/leafItems + 1) * 2 * boxSize }

// cut returns where a stretch is halved, unless it is a leaf.
func cut(from, to int) (middle int, isLeaf bool) { return (from + to) / 2, to-from < 2*leafItems }

func (t tree) node(middle int) (low, high *box) {
	return t.halves.at(middle / leafItems * 2), t.halves.at(middle/leafItems*2 + 1)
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
