// Package connect is as much of a Spark Connect client as it takes to run SQL and write its result.
//
// It speaks gRPC over net/http and writes its few messages field by field. The
// generated ones would be registered each time the command starts, and the
// client built on them cannot give a writer options or stop a job.
package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/google/uuid"
)

// A Client is one session on a server. It is not safe for concurrent use.
type Client struct {
	endpoint
	transport      *http.Transport
	token, session string
	// reached says that the server has answered, and so may have a session to end.
	reached bool
	// patience is how long Configure waits.
	patience time.Duration
}

const (
	// A connection may take dialTime, and a change of settings greetingTime, since the server may have a session to start.
	dialTime, greetingTime = 10 * time.Second, time.Minute
	// reconnections is how often in a row a running job is sought again, after pauses that double from firstPause.
	reconnections = 8
	firstPause    = 100 * time.Millisecond
)

// New checks a target, and does not connect yet.
func New(target Target) (*Client, error) {
	e, err := target.resolve()
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{
		Protocols: new(http.Protocols), TLSClientConfig: target.TLS.Clone(), DisableCompression: true,
		DialContext: (&net.Dialer{Timeout: dialTime}).DialContext, TLSHandshakeTimeout: dialTime,
	}
	transport.Protocols.SetHTTP2(e.secure)
	transport.Protocols.SetUnencryptedHTTP2(!e.secure)
	return &Client{endpoint: e, transport: transport, token: target.Token, session: uuid.NewString(), patience: greetingTime}, nil
}

// Configure changes settings of the session.
func (c *Client) Configure(ctx context.Context, settings map[string]string) error {
	var set message
	for _, name := range slices.Sorted(maps.Keys(settings)) {
		set = set.with(1, pair(name, settings[name]))
	}
	// A session begins with this call, so it is here that a port which accepts and never answers is found out.
	silent := fmt.Errorf("%s did not answer in %v: check that Spark Connect is at that port", c.host, c.patience)
	ctx, cancel := context.WithTimeoutCause(ctx, c.patience, silent)
	defer cancel()
	err := c.call(ctx, "Config", nest(set, 3, 1), ignore) // operation.set
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	return nil
}

// relation returns the Relation of a query.
func relation(query string) message { return nest(message(query), 10, 1) } // sql.query

// Query runs a statement, and returns its few rows.
func (c *Client) Query(ctx context.Context, statement string) (Result, error) {
	var result Result
	err := c.execute(ctx, nest(relation(statement), 1), result.add) // root
	return result, err
}

// Files lists the files that a query reads, as URIs, without running it.
func (c *Client) Files(ctx context.Context, query string) (files []string, err error) {
	err = c.call(ctx, "AnalyzePlan", nest(relation(query), 9, 1, 1), func(m message) error { // input_files.plan.root
		found, err := m.find(7, 1) // input_files.files
		for _, file := range found {
			files = append(files, string(file))
		}
		return err
	})
	return files, err
}

// A Mode says what a write does with the files that are there.
type Mode uint64

// The modes, by their numbers in SaveMode.
const (
	Append    Mode = 1
	Overwrite Mode = 2
)

// A Sink is a folder, and how it is written.
type Sink struct {
	Path, Format string
	Options      map[string]string
	Mode         Mode
}

// Write has the cluster write the rows of a query.
func (c *Client) Write(ctx context.Context, query string, to Sink) error {
	write := nest(relation(query), 1).withText(2, to.Format).withText(3, to.Path).withNumber(5, uint64(to.Mode))
	for _, name := range slices.Sorted(maps.Keys(to.Options)) {
		write = write.with(9, pair(name, to.Options[name]))
	}
	return c.execute(ctx, nest(write, 2, 2), ignore) // command.write_operation
}

// execute runs a plan, and gives receive each stream of Arrow data. The job outlives a broken connection, but not the context.
func (c *Client) execute(ctx context.Context, plan message, receive func(message) error) error {
	id := uuid.NewString()
	job := execution{receive: receive}
	reattachable := nest(message{}.withNumber(1, 1), 1)
	err := c.call(ctx, "ExecutePlan", nest(plan, 3).withText(4, "tenon").with(5, reattachable).withText(6, id), job.take)
	// A server also ends a long answer now and then, for the client to ask for the rest.
	for !job.complete && ctx.Err() == nil {
		if _, lost := errors.AsType[lineError](err); err != nil && (!lost || job.silences == reconnections) {
			break
		}
		if err != nil {
			pause(ctx, firstPause<<job.silences)
			job.silences++
		}
		request := message{}.withText(3, id)
		if job.lastResponse != nil {
			request = request.with(5, job.lastResponse)
		}
		err = c.call(ctx, "ReattachExecute", request, job.take)
	}
	if job.complete {
		return nil
	}
	if ctx.Err() != nil {
		c.interrupt(ctx, id)
		return context.Cause(ctx)
	}
	return err
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

// An execution is how far the answer to a plan has come.
type execution struct {
	receive      func(message) error
	lastResponse message
	complete     bool
	// silences counts the reconnections since the last response.
	silences int
}

func (e *execution) take(response message) error {
	ids, err := response.find(13) // response_id
	if err != nil {
		return err
	}
	for _, id := range ids {
		e.lastResponse, e.silences = id, 0
	}
	ends, _ := response.find(14) // result_complete
	e.complete = e.complete || len(ends) > 0
	batches, err := response.find(2, 2) // arrow_batch.data
	for _, batch := range batches {
		err = errors.Join(err, e.receive(batch))
	}
	return err
}

// partingTime is how long a call may take that only tidies up.
const partingTime = 5 * time.Second

func (c *Client) interrupt(ctx context.Context, operation string) {
	const byOperation = 3
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), partingTime)
	defer cancel()
	_ = c.call(ctx, "Interrupt", message{}.withNumber(4, byOperation).withText(6, operation), ignore) // Close stops it too
}

// Close ends the session, with its views and any job that still runs.
func (c *Client) Close(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, partingTime)
	defer cancel()
	if c.reached {
		_ = c.call(ctx, "ReleaseSession", nil, ignore) // a server ends an idle session by itself
	}
	c.transport.CloseIdleConnections()
}
