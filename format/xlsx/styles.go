package xlsx

import "strings"

// A display is what a number format shows a number as.
type display struct {
	kind kinds // date, timestamp, clock, duration, text for a code, or none
	// mask is the format of a code such as 00000 or 000-00-0000.
	mask string
}

// readStyles returns the display of each cell style.
func (b *workbook) readStyles() (displays []display, err error) {
	parts := targets(b.links, "styles")
	if len(parts) == 0 {
		return nil, nil
	}
	custom, within := map[int]display{}, ""
	err = b.scan(parts[0], func(s *scanner) error {
		switch {
		case s.opens && !s.closes && s.depth == 2:
			within = string(s.name)
		case within == "numFmts" && s.isStart("numFmt"):
			custom[parseIndex([]byte(s.attribute("numFmtId")))] = displayOf(s.attribute("formatCode"))
		case within == "cellXfs" && s.isStart("xf"):
			id := parseIndex([]byte(s.attribute("numFmtId")))
			d, isCustom := custom[id]
			if !isCustom {
				d.kind = builtInKind(id)
			}
			displays = append(displays, d)
		}
		return nil
	})
	return displays, err
}

// builtInKind follows section 18.8.30 of ECMA-376, with the formats of East Asia and Thailand.
func builtInKind(id int) kinds {
	switch {
	case id == 22 || id == 77:
		return timestamp
	case id == 46 || id == 79:
		return duration
	case id >= 18 && id <= 21, id == 32, id == 33, id == 45, id == 47, id == 75, id == 76, id == 78, id == 80:
		return clock
	case id >= 14 && id <= 17, id >= 27 && id <= 36, id >= 50 && id <= 58, id >= 71 && id <= 74, id == 81:
		return date
	}
	return 0
}

func displayOf(code string) display {
	symbols, mask, elapsed := parseFormat(code)
	hasTime := strings.ContainsAny(symbols, "hs")
	switch hasDate := strings.ContainsAny(symbols, "yd"); {
	case elapsed:
		return display{kind: duration}
	case hasDate && hasTime:
		return display{kind: timestamp}
	case hasTime:
		return display{kind: clock}
	case hasDate || strings.Contains(symbols, "m"):
		return display{kind: date}
	case strings.HasPrefix(mask, "00") && strings.HasSuffix(mask, "0") && strings.Trim(mask, "0- ") == "":
		return display{text, mask}
	}
	return display{}
}

// parseFormat reads the first section of a number format. It returns its symbols
// in lower case, the same with the literal text among them, and whether it has a field such as [h].
func parseFormat(code string) (symbols, withLiterals string, elapsed bool) {
	var bare, all strings.Builder
	for code = strings.ToLower(code); code != "" && code[0] != ';'; {
		symbol, rest := code[:1], code[1:]
		var inner string
		switch symbol {
		case `"`:
			inner, rest, _ = strings.Cut(rest, `"`)
			all.WriteString(inner)
		case "[":
			inner, rest, _ = strings.Cut(rest, "]")
			elapsed = elapsed || inner != "" && strings.Trim(inner, "hms") == ""
		case `\`, "_", "*":
			if inner, rest = rest[:min(1, len(rest))], rest[min(1, len(rest)):]; symbol == `\` {
				all.WriteString(inner)
			}
		default:
			bare.WriteString(symbol)
			all.WriteString(symbol)
		}
		code = rest
	}
	return bare.String(), all.String(), elapsed
}
