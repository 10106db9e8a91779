package geo

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// A node is KEYWORD[value, …, child, …] in the WKT of a coordinate system.
type node struct {
	keyword  string
	values   []string
	children []*node
}

// parseNode returns the first node of text, or nil. ESRI puts a second one behind it for heights.
func parseNode(text string) *node {
	n, _ := readNode(text, 0)
	return n
}

// heightsOf returns the name of the system of heights in ESRI's WKT, or "".
func heightsOf(text string) string {
	_, rest, _ := strings.Cut(text, `VERTCS["`)
	name, _, _ := strings.Cut(rest, `"`)
	return name
}

func readNode(text string, depth int) (_ *node, rest string) {
	open := strings.IndexAny(text, `[(,])"`)
	if open <= 0 || text[open] != '[' && text[open] != '(' || depth > maxDepth {
		return nil, text
	}
	n := &node{keyword: strings.ToUpper(strings.TrimSpace(text[:open]))}
	for rest = text[open:]; rest[0] != ']' && rest[0] != ')'; {
		rest = strings.TrimSpace(rest[1:])
		end := strings.IndexAny(rest, `[(,])"`)
		switch {
		case end < 0:
			return nil, text
		case rest[end] == '"':
			var quoted string
			quoted, rest, _ = strings.Cut(rest[end+1:], `"`)
			n.values = append(n.values, quoted)
		case rest[end] == '[' || rest[end] == '(':
			var child *node
			if child, rest = readNode(rest, depth+1); child == nil {
				return nil, text
			}
			n.children = append(n.children, child)
		default:
			n.values, rest = append(n.values, strings.TrimSpace(rest[:end])), rest[end:]
		}
		if rest = strings.TrimSpace(rest); rest == "" {
			return nil, text
		}
	}
	return n, rest[1:]
}

func (n *node) name() string {
	if len(n.values) == 0 {
		return ""
	}
	return n.values[0]
}

func (n *node) child(keywords ...string) *node {
	for _, child := range n.children {
		if slices.Contains(keywords, child.keyword) {
			return child
		}
	}
	return &node{}
}

func (n *node) code() string {
	if id := n.child("AUTHORITY", "ID"); len(id.values) >= 2 {
		return parseCode(id.values[0] + ":" + id.values[1])
	}
	return ""
}

// horizontal returns the system inside any that adds a height or a transformation to it.
func (n *node) horizontal() *node {
	for slices.Contains([]string{"COMPD_CS", "COMPOUNDCRS", "BOUNDCRS", "SOURCECRS"}, n.keyword) && len(n.children) > 0 {
		n = n.children[0]
	}
	return n
}

func (n *node) isLonLat() bool {
	if unit := n.child("UNIT", "ANGLEUNIT"); len(unit.values) > 1 {
		if radians, _ := strconv.ParseFloat(unit.values[1], 64); math.Abs(radians-math.Pi/180) > 1e-9 {
			return false
		}
	}
	return strings.HasPrefix(n.keyword, "GEOG") || strings.HasPrefix(n.keyword, "GEOD") && strings.EqualFold(n.child("CS").name(), "ellipsoidal")
}

// essence spells out what places a coordinate on the earth, without the labels, order and digits that programs differ in.
func (n *node) essence() string {
	n = n.horizontal()
	var parts []string
	for i, text := range n.values {
		if x, err := strconv.ParseFloat(text, 64); err == nil {
			parts = append(parts, strconv.Itoa(i)+"="+strconv.FormatFloat(x, 'g', 10, 64))
		} else if i > 0 || !slices.Contains([]string{"PROJCS", "GEOGCS", "SPHEROID", "PRIMEM", "UNIT"}, n.keyword) {
			parts = append(parts, strings.TrimPrefix(strings.ToLower(text), "d_"))
		}
	}
	for _, child := range n.children {
		if !slices.Contains([]string{"AUTHORITY", "ID", "AXIS", "TOWGS84", "USAGE", "REMARK"}, child.keyword) {
			parts = append(parts, child.essence())
		}
	}
	slices.Sort(parts)
	return n.keyword + "[" + strings.Join(parts, ",") + "]"
}
