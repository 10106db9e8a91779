package eval

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/tenon/tenon/internal/geo"
	"github.com/tenon/tenon/internal/kernel"
	"github.com/tenon/tenon/internal/report"
	"github.com/tenon/tenon/internal/spatial"
	"github.com/tenon/tenon/internal/table"
	"github.com/tenon/tenon/internal/vector"
)

// A placing is a source of geometries, and what it says about their coordinates.
type placing struct {
	geo.Space
	name string
	// remedy is the flag that would declare its system.
	remedy string
}

// placings lists those behind an operand. A literal has none: it is in the system of what it meets.
func (b *builder) placings(n *Node) (found []placing) {
	switch {
	case !n.Type.isBytes():
		return nil
	case n.Op == Column:
		field := b.columns[n.Side][n.Index].As
		return []placing{{geo.SpaceOf(field), fmt.Sprintf("%q in %s", n.Name, n.table), [...]string{"--left-crs", "--right-crs"}[n.Side]}}
	case n.Type.crs != nil && (n.Op == Constant || n.Name == pointName):
		return []placing{{Space: geo.Space{CRS: *n.Type.crs}, name: pointName}}
	}
	for _, arg := range n.Args {
		found = append(found, b.placings(arg)...)
	}
	return found
}

// geometries checks that two operands are geometries in one coordinate system, and readies them for package spatial.
func (b *builder) geometries(name string, x, y *Node) (_, _ *Node) {
	for _, n := range []*Node{x, y} {
		if kind := n.Type.Kind; kind != Text && kind != Binary && kind != Null {
			b.mistyped([]*Node{n}, "%s takes geometries, not %s: st_point(lon, lat) makes one of two numbers", name, describe(n))
		}
	}
	metric := spatial.Plane
	all := slices.Concat(b.placings(x), b.placings(y))
	b.checkSystems(name+" ", all, x, y)
	for _, p := range all {
		if p.CRS.IsLonLat() {
			metric = spatial.Sphere
		}
		if p.Edges != "" && p.Edges != "planar" {
			b.caution(fmt.Sprintf("%s has %.20q edges, which %s takes as straight lines in the coordinates", p.name, p.Edges, name))
		}
	}
	return b.geometry(x, metric), b.geometry(y, metric)
}

// checkStatedSystems refuses to compare the bytes or text of geometries that are known to be in different coordinate systems.
func (b *builder) checkStatedSystems(x, y *Node) {
	stated := slices.DeleteFunc(slices.Concat(b.placings(x), b.placings(y)), func(p placing) bool { return !p.CRS.IsKnown() })
	b.checkSystems("", stated, x, y)
}

func (b *builder) checkSystems(subject string, all []placing, operands ...*Node) {
	for _, p := range all {
		if !p.CRS.Equal(all[0].CRS) {
			b.mistyped(operands, "%scannot compare %s, in %s, with %s, in %s: %s", subject, all[0].name, all[0].CRS, p.name, p.CRS, crsRemedy(all[0], p))
		}
	}
}

func (b *builder) caution(warning string) {
	if !slices.Contains(b.cautions, warning) {
		b.cautions = append(b.cautions, warning)
	}
}

func crsRemedy(p, q placing) string {
	if !q.CRS.IsKnown() {
		p, q = q, p
	}
	switch {
	case !p.CRS.IsKnown():
		return "if they are in the same one, declare it with " + p.remedy
	case p.name == pointName || q.name == pointName:
		return "reproject one of them, or name the system that the numbers are in, as in st_point(x, y, 'EPSG:3857')"
	}
	return "reproject one of them, for example with ogr2ogr -t_srs"
}

// geometry returns n as plain WKB, which is missing where n is no valid geometry.
func (b *builder) geometry(n *Node, metric spatial.Metric) *Node {
	t := Type{Kind: Binary, Metric: metric}
	if b.err != nil || n.Type.Kind == Null {
		return b.missing(t, n)
	}
	checker := spatial.Checker{Metric: metric, IsText: n.Type.Kind == Text}
	if n.Op == Constant && n.Value.Has(0) {
		if _, err := checker.Plain(n.Value.text.At(0)); err != nil && !errors.Is(err, spatial.ErrEmpty) {
			b.place = n.place
			return b.fail("this is no valid geometry: %v", err)
		}
	}
	record := b.flawsOf(n)
	run := func(f *frame, _ *Node, args []Values) (Values, error) {
		return record.sift(f, spatial.Checker{Metric: metric, IsText: checker.IsText}, args[0]), nil
	}
	return b.node(&Node{Op: Call, Name: "geometry", Index: int(metric), Type: t, run: run, Args: []*Node{n}})
}

// flaws counts the rows of an operand that have no geometry to match.
type flaws struct {
	operand *Node

	mu sync.Mutex
	tally
}

type tally struct {
	absent, invalid int
	// where and why are those of the first that is invalid.
	where table.Place
	why   string
}

func (b *builder) flawsOf(n *Node) *flaws {
	if at := slices.IndexFunc(b.flaws, func(s *flaws) bool { return s.operand.Equals(n) }); at >= 0 {
		return b.flaws[at]
	}
	b.flaws = append(b.flaws, &flaws{operand: n})
	return b.flaws[len(b.flaws)-1]
}

func (s *flaws) sift(f *frame, checker spatial.Checker, v Values) Values {
	if !slices.ContainsFunc(v.text.Spans, func(span kernel.Span) bool {
		return !checker.IsPlainPoint(v.text.Data[span.Offset():][:span.Len()])
	}) {
		return v
	}
	var found tally
	out := vector.NewTextBuilder(f.a, v.rows)
	for row := range v.rows {
		plain, err := []byte(nil), spatial.ErrEmpty
		if len(v.text.At(row)) > 0 {
			plain, err = checker.Plain(v.text.At(row))
		}
		if err == nil {
			out.Add(plain)
			continue
		}
		if out.EndMissing(); errors.Is(err, spatial.ErrEmpty) {
			found.absent++
		} else if found.invalid++; found.invalid == 1 {
			found.where, _ = f.locate(row)
			found.why = err.Error()
		}
	}
	if f.counted != nil && !slices.Contains(*f.counted, s) {
		*f.counted = append(*f.counted, s)
		s.add(found)
	}
	return textValues(f.a, out.Text)
}

func (s *flaws) add(found tally) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if found.invalid > 0 && (s.invalid == 0 || isBefore(found.where, s.where)) {
		s.where, s.why = found.where, found.why
	}
	s.absent, s.invalid = s.absent+found.absent, s.invalid+found.invalid
}

func (s *flaws) warnings() (warnings []string) {
	subject := func(rows int, kind string) string {
		columns := columnsOf(s.operand)
		names := fmt.Sprintf("%q", columns[0].Name)
		for _, column := range columns[1:] {
			names += fmt.Sprintf(", %q", column.Name)
		}
		return fmt.Sprintf("%s of %s with %s geometry (%s) matched nothing", report.Rows(int64(rows)), columns[0].table, kind, names)
	}
	if s.absent > 0 {
		warnings = append(warnings, subject(s.absent, "a missing or empty"))
	}
	if s.invalid > 0 {
		warnings = append(warnings, fmt.Sprintf("%s; the first is at %s: %s", subject(s.invalid, "an invalid"), s.where, s.why))
	}
	return warnings
}

// ForgetRows clears the counts that Warnings reports, for rows that will be prepared again.
func (c *Compiler) ForgetRows() {
	for _, s := range c.flaws {
		s.tally = tally{}
	}
}
