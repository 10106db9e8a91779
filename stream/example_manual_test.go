package stream_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/tenon/tenon/stream"
)

func Example() {
	views, payments := make(chan stream.Event[string, string], 1), make(chan stream.Event[string, int], 1)
	views <- stream.Event[string, string]{Time: clock(0, 1), Key: "ann", Value: "/tea"}
	payments <- stream.Event[string, int]{Time: clock(0, 40), Key: "ann", Value: 3}
	close(views)
	close(payments)

	join := func(ctx context.Context) error {
		options := stream.Options{Windows: stream.Fixed(time.Minute), Lateness: 5 * time.Second}

		for r, err := range stream.Join(ctx, stream.FromChannel(views), stream.FromChannel(payments), options) {
			if err != nil {
				return err
			}
			fmt.Println(r.Start, r.End, r.Key, r.Value.Left, r.Value.Right)
		}
		return nil
	}
	if err := join(context.Background()); err != nil {
		log.Fatal(err)
	}
	// Output: 2024-06-01 10:00:00 +0000 UTC 2024-06-01 10:01:00 +0000 UTC ann /tea 3
}
