package vector

import "github.com/tenon/tenon/internal/mem"

// Deferred is a column that is not decoded, converted or spelled yet, in the
// hope that few of its rows, or none, will be needed.
type Deferred struct {
	// Origin is a reader's own mark, by which the writer of the same format
	// recognises a column that it can copy without decoding it.
	Origin any

	rows    int
	arena   *mem.Arena
	inputs  []Vector
	compute Compute
	result  Vector
}

// Compute makes a column from others, row by row. Its inputs are forced.
type Compute func(a *mem.Arena, inputs []Vector) (Vector, error)

// Defer returns a column that compute will make in a, perhaps from only some rows of inputs.
func Defer(a *mem.Arena, inputs []Vector, compute Compute) *Deferred {
	return &Deferred{rows: inputs[0].Len(), arena: a, inputs: inputs, compute: compute}
}

// Len returns the number of rows.
func (d *Deferred) Len() int { return d.rows }

func (d *Deferred) take(a *mem.Arena, s Selection) Vector {
	switch {
	case d.result != nil:
		return Take(a, d.result, s)
	case len(d.inputs) > 0 && s.Increasing:
		return Defer(a, TakeAll(a, d.inputs, s), d.compute)
	}
	return Taken{d, s}
}

// Force returns v with nothing Deferred left in it, as ToText and ToArrow need it.
func Force(a *mem.Arena, v Vector) (Vector, error) {
	switch v := v.(type) {
	case *Deferred:
		return v.force()
	case Taken:
		if from, ok := v.From.(*Deferred); ok {
			result, err := from.force()
			if err != nil {
				return nil, err
			}
			return Take(a, result, v.Selection), nil
		}
	case Joined:
		parts, err := ForceAll(a, v.Parts)
		return Joined{parts, v.Separator}, err
	}
	return v, nil
}

// ForceAll forces each vector.
func ForceAll(a *mem.Arena, vectors []Vector) (forced []Vector, err error) {
	forced = make([]Vector, len(vectors))
	for i, v := range vectors {
		if forced[i], err = Force(a, v); err != nil {
			return nil, err
		}
	}
	return forced, nil
}

func (d *Deferred) force() (Vector, error) {
	if d.result != nil {
		return d.result, nil
	}
	inputs, err := ForceAll(d.arena, d.inputs)
	if err != nil {
		return nil, err
	}
	result, err := d.compute(d.arena, inputs)
	if err == nil {
		d.result = result
	}
	return result, err
}
