package cli

import "github.com/tenon/tenon"

func (r *request) addWhereFlag(s section) {
	s.value("where", "an SQL `CONDITION` that a pair must meet, such as 'l.t >= r.start and l.t < r.stop' "+
		"or 'st_within(l.geometry, r.geometry)'; l. and r. name the sides; if repeated, all must hold", r.joinValue(tenon.ParseWhere))
}

func (r *request) addConditionFlags(s section) {
	r.addWhereFlag(s)
	s.value("asof", "keep the closest right row that meets an `INEQUALITY`, such as 'l.traded >= r.quoted'; "+
		"the inputs need no sorting", r.joinValue(tenon.ParseAsOf))
	s.value("nearest", "keep the right row with the least `DISTANCE`, such as 'abs(l.x - r.x)', 'levenshtein(l.name, r.name)' "+
		"or, in metres, 'st_distance(st_point(l.lon, l.lat), r.geometry)'", r.joinValue(tenon.ParseNearest))
	s.value("k", "with --nearest, keep the `N` nearest rows, nearest first", number(func(n int) { r.addJoin(tenon.KeepNearest(n)) }))
	s.toggle("ties", "with --nearest, also keep all rows as near as the last one kept", r.joinToggle(tenon.KeepTies()))
	s.value("tolerance", "with --asof or --nearest, match up to a distance of `LIMIT`, such as 10 or 5m", r.joinValue(tenon.ParseTolerance))
	s.value("distance-column", "with --asof or --nearest, add a column `NAME` holding the distance", r.joinValue(tenon.DistanceColumn))
}
