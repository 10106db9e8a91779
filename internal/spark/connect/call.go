package connect

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
)

// maxMessage is the most that Spark sends at once.
const maxMessage = 128 << 20

// A ServerError is what Spark said about a request that failed.
type ServerError struct{ Message string }

func (e *ServerError) Error() string { return "Spark: " + e.Message }

// A lineError is a failure of the connection, after which a job may still be running.
type lineError struct{ error }

func (e lineError) Unwrap() error { return e.error }

// call makes one gRPC call, and gives receive each message of the answer.
func (c *Client) call(ctx context.Context, method string, body message, receive func(message) error) error {
	body = append(message{}.withText(1, c.session).with(2, message{}.withText(1, c.user)), body...)
	framed := append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(body))), body...)
	address := url.URL{Scheme: "http", Host: c.host, Path: "/spark.connect.SparkConnectService/" + method}
	if c.secure {
		address.Scheme = "https"
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address.String(), bytes.NewReader(framed))
	if err != nil {
		return err
	}
	request.Header = c.header.Clone()
	// The transport is used bare so that no redirect takes the token elsewhere.
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return c.lost(err)
	}
	defer response.Body.Close()
	c.reached = true
	switch code := response.StatusCode; {
	case code >= http.StatusBadGateway:
		return c.lost(fmt.Errorf("HTTP status %d", code))
	case code != http.StatusOK || !strings.HasPrefix(response.Header.Get("Content-Type"), "application/grpc"):
		return fmt.Errorf("%s answered with HTTP status %d, and not as Spark Connect does: check the address, use_ssl and %s", c.host, code, TokenVariable)
	}
	for {
		m, err := readMessage(response.Body)
		switch {
		case errors.Is(err, io.EOF):
			return c.status(response)
		case errors.Is(err, errGarbled):
			return err
		case err != nil:
			return c.lost(err)
		}
		if err := receive(m); err != nil {
			return err
		}
	}
}

func ignore(message) error { return nil }

func readMessage(r io.Reader) (message, error) {
	var prefix [5]byte
	if _, err := io.ReadFull(r, prefix[:]); err != nil {
		return nil, err
	}
	size := binary.BigEndian.Uint32(prefix[1:])
	if isCompressed := prefix[0] != 0; isCompressed || size > maxMessage {
		return nil, errGarbled
	}
	var m bytes.Buffer
	if _, err := io.CopyN(&m, r, int64(size)); errors.Is(err, io.EOF) {
		return nil, io.ErrUnexpectedEOF
	} else if err != nil {
		return nil, err
	}
	return m.Bytes(), nil
}

func (c *Client) lost(err error) error {
	return lineError{fmt.Errorf("cannot reach Spark Connect at %s: %w", c.host, err)}
}

// status reads the outcome of a call, which is among the headers if there was no message.
func (c *Client) status(response *http.Response) error {
	field := func(name string) string { return cmp.Or(response.Trailer.Get(name), response.Header.Get(name)) }
	text := field("Grpc-Message")
	if plain, err := url.PathUnescape(text); err == nil {
		text = plain
	}
	if c.token != "" {
		text = strings.ReplaceAll(text, c.token, "(the token)")
	}
	const ok, unavailable, unauthenticated = "0", "14", "16"
	switch code := field("Grpc-Status"); code {
	case ok:
		return nil
	case "", unavailable:
		return c.lost(errors.New(cmp.Or(text, "the answer broke off")))
	case unauthenticated:
		return fmt.Errorf("%s wants a valid token in the environment variable %s: %s", c.host, TokenVariable, text)
	default:
		return &ServerError{cmp.Or(text, "gRPC status "+code)}
	}
}
