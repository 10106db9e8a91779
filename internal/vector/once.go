package vector

import "github.com/tenon/tenon/internal/mem"

// ForceOnce is Force for the last use of a column. What it computes goes in a and
// is not kept, so a consumer can take a wide batch a column at a time through the same memory.
func ForceOnce(a *mem.Arena, v Vector) (_ Vector, err error) {
	switch v := v.(type) {
	case *Deferred:
		if v.result != nil {
			return v.result, nil
		}
		inputs, err := ForceAll(v.arena, v.inputs)
		if err != nil {
			return nil, err
		}
		return v.compute(a, inputs)
	case Taken:
		if from, ok := v.From.(*Deferred); ok {
			result, err := ForceOnce(a, from)
			if err != nil {
				return nil, err
			}
			return Take(a, result, v.Selection), nil
		}
	}
	return Force(a, v)
}
