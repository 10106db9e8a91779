package main

import (
	"context"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/tenon/tenon/kv"
)

// collectionRows time package kv against the map join that one would write by hand.
func collectionRows() []row {
	byHand := goFunction("Go map", &collectionJoin{join: joinByHand})
	return over(inMemory, 1, workload{
		title: "go-collections", left: "sparse_left", right: "sparse_right", n: 4_000_000,
		library: goFunction("tenon", &collectionJoin{join: joinByKV}),
		peers:   []peer{func(task) []contender { return []contender{byHand} }},
	})
}

// A keyedRow stands for a value of a collection by its row number.
type keyedRow struct{ key, number int64 }

type rowPair = kv.Pair[int64, int64]

func joinByHand(left, right []keyedRow, pairs []rowPair) []rowPair {
	index := map[int64][]int64{}
	for _, r := range right {
		index[r.key] = append(index[r.key], r.number)
	}
	for _, l := range left {
		for _, r := range index[l.key] {
			pairs = append(pairs, rowPair{Left: l.number, Right: r})
		}
	}
	return pairs
}

func joinByKV(left, right []keyedRow, pairs []rowPair) []rowPair {
	for _, pair := range kv.Join(byKey(left), byKey(right)) {
		pairs = append(pairs, pair)
	}
	return pairs
}

func byKey(rows []keyedRow) iter.Seq2[int64, int64] {
	return func(yield func(int64, int64) bool) {
		for _, r := range rows {
			if !yield(r.key, r.number) {
				return
			}
		}
	}
}

// collectionJoin is a goJob that joins two slices on the tables' integer key.
type collectionJoin struct {
	join   func(left, right []keyedRow, pairs []rowPair) []rowPair
	inputs [2][]keyedRow
	pairs  []rowPair
}

func (j *collectionJoin) load(ctx context.Context, inputs [2]string) error {
	for side, path := range inputs {
		records, err := readRecords(ctx, path)
		if err != nil {
			return err
		}
		for _, record := range records {
			keys := record.Column(record.Schema().FieldIndices("key")[0]).(*array.Int64)
			for _, key := range keys.Int64Values() {
				j.inputs[side] = append(j.inputs[side], keyedRow{key, int64(len(j.inputs[side]))})
			}
		}
	}
	return nil
}

func (j *collectionJoin) run(context.Context) error {
	j.pairs = j.join(j.inputs[0], j.inputs[1], make([]rowPair, 0, len(j.inputs[0])))
	return nil
}

func (j *collectionJoin) release() { j.pairs = nil }

func (j *collectionJoin) save(path string) error {
	columns := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema([]arrow.Field{
		{Name: "left", Type: arrow.PrimitiveTypes.Int64},
		{Name: "right", Type: arrow.PrimitiveTypes.Int64},
	}, nil))
	for _, pair := range j.pairs {
		columns.Field(0).(*array.Int64Builder).Append(pair.Left)
		columns.Field(1).(*array.Int64Builder).Append(pair.Right)
	}
	return (&recordJoin{result: []arrow.RecordBatch{columns.NewRecordBatch()}}).save(path)
}
