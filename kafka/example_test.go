package kafka_test

import (
	"context"
	"fmt"
	"log"
	"time"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/kafka"
)

// Join a topic with a file that keeps growing. This needs a broker, and never ends.
func Example() {
	join := func(ctx context.Context) error {
		views, err := kafka.NewTopic("kafka://broker:9092/views", kafka.Options{})
		if err != nil {
			return err
		}
		report, err := tenon.FromLog(views).
			Join(tenon.Follow("buys.csv"), tenon.On("user"), tenon.TimeColumn("at"), tenon.Window("fixed:1m")).
			WriteStream(ctx, tenon.Stream{To: tenon.Folder("joined.parquet"), State: "state", Lateness: 10 * time.Second})
		if report != nil {
			fmt.Print(report)
		}
		return err
	}
	if err := join(context.Background()); err != nil {
		log.Fatal(err)
	}
}
