package stream_test

import (
	"context"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/tenon/tenon/stream"
)

func clock(minute, second int) time.Time {
	return time.Date(2024, 6, 1, 10, minute, second, 0, time.UTC)
}

var (
	views = stream.FromSeq(slices.Values([]stream.Event[string, string]{
		{Time: clock(0, 1), Key: "ann", Value: "/tea"},
		{Time: clock(0, 20), Key: "ann", Value: "/jam"},
		{Time: clock(0, 59), Key: "bob", Value: "/oats"},
	}))
	payments = stream.FromSeq(slices.Values([]stream.Event[string, int]{
		{Time: clock(0, 40), Key: "ann", Value: 3},
		{Time: clock(1, 0), Key: "bob", Value: 5},
	}))
	eachMinute = stream.Options{Windows: stream.Fixed(time.Minute), Lateness: 5 * time.Second}
)

func ExampleJoin() {
	for r, err := range stream.Join(context.Background(), views, payments, eachMinute) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(r.Start.Format(time.TimeOnly), r.Key, r.Value.Left, r.Value.Right)
	}
	// Output:
	// 10:00:00 ann /tea 3
	// 10:00:00 ann /jam 3
}

func ExampleLeftOuterJoin() {
	for r, err := range stream.LeftOuterJoin(context.Background(), views, payments, eachMinute) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(r.Key, r.Value.Left, "paid:", r.Value.Right.Present)
	}
	// Output:
	// ann /tea paid: true
	// ann /jam paid: true
	// bob /oats paid: false
}

func ExampleRightOuterJoin() {
	for r, err := range stream.RightOuterJoin(context.Background(), views, payments, eachMinute) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(r.Key, r.Value.Right, "viewed:", r.Value.Left.Present)
	}
	// Output:
	// ann 3 viewed: true
	// ann 3 viewed: true
	// bob 5 viewed: false
}

func ExampleFullOuterJoin() {
	for r, err := range stream.FullOuterJoin(context.Background(), views, payments, eachMinute) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(r.Start.Format(time.TimeOnly), r.Key, r.Value.Left.Present, r.Value.Right.Present)
	}
	// Output:
	// 10:00:00 ann true true
	// 10:00:00 ann true true
	// 10:00:00 bob true false
	// 10:01:00 bob false true
}

func ExampleCoGroup() {
	visits := stream.Options{Windows: stream.Sessions(30 * time.Second)}
	for r, err := range stream.CoGroup(context.Background(), views, payments, visits) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(r.Start.Format(time.TimeOnly), r.End.Format(time.TimeOnly), r.Key, r.Value.Left, r.Value.Right)
	}
	// Output:
	// 10:00:01 10:01:10 ann [/tea /jam] [3]
	// 10:00:59 10:01:30 bob [/oats] [5]
}

func ExampleSubtractByKey() {
	for r, err := range stream.SubtractByKey(context.Background(), views, payments, eachMinute) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(r.Key, r.Value)
	}
	// Output: bob /oats
}

func ExampleIntersection() {
	daily := stream.Options{Windows: stream.Calendar(stream.Day, time.UTC)}
	for r, err := range stream.Intersection(context.Background(), views, payments, daily) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(r.Start.Format(time.DateOnly), r.Key)
	}
	// Output:
	// 2024-06-01 ann
	// 2024-06-01 bob
}

func ExampleSubtract() {
	overlapping := stream.Options{Windows: stream.Sliding(time.Minute, 30*time.Second)}
	for r, err := range stream.Subtract(context.Background(), views, payments, overlapping) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(r.Start.Format(time.TimeOnly), r.Key)
	}
	// Output:
	// 09:59:30 ann
	// 10:00:00 bob
}

// A Late function lets the join go on past late events.
func ExampleFromChannel() {
	events := make(chan stream.Event[string, string], 2)
	events <- stream.Event[string, string]{Time: clock(1, 30), Key: "bob", Value: "/oats"}
	events <- stream.Event[string, string]{Time: clock(0, 50), Key: "ann", Value: "/tea"}
	close(events)

	views := stream.FromChannel(events)
	views.Late = func(_ stream.Event[string, string], late *stream.LateError) error {
		fmt.Println(late)
		return nil
	}
	for r, err := range stream.Join(context.Background(), views, payments, eachMinute) {
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(r.Key, r.Value.Left, r.Value.Right)
	}
	// Output:
	// the left event at 2024-06-01T10:00:50Z is late: a Lateness of 40s would have admitted it
	// bob /oats 5
}
