package connect

import (
	"context"
	"crypto/tls"
	"encoding/binary"
	"errors"
	"net/http"
	"net/http/httptest"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tenon/tenon/internal/fault"
)

// A call is one that a mock server got.
type call struct {
	method  string
	request message
	http.ResponseWriter
	*http.Request
}

func (c call) send(m message) {
	_, _ = c.ResponseWriter.Write(append(binary.BigEndian.AppendUint32([]byte{0}, uint32(len(m))), m...))
	c.ResponseWriter.(http.Flusher).Flush()
}

func (c call) end(status, text string) {
	c.ResponseWriter.Header().Set(http.TrailerPrefix+"Grpc-Status", status)
	c.ResponseWriter.Header().Set(http.TrailerPrefix+"Grpc-Message", text)
}

func text(found []message, _ error) string { return string(slices.Concat(found...)) }

// mock returns a target that is served over TLS, and a function that lists the methods called so far.
func mock(t *testing.T, answer func(call)) (Target, func() string) {
	t.Helper()
	var mu sync.Mutex
	var methods []string
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		request, _ := readMessage(r.Body)
		c := call{path.Base(r.URL.Path), request, w, r}
		mu.Lock()
		methods = append(methods, c.method)
		mu.Unlock()
		w.Header().Set("Content-Type", "application/grpc")
		c.end("0", "")
		answer(c)
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	t.Cleanup(server.Close)
	trusting := &tls.Config{RootCAs: server.Client().Transport.(*http.Transport).TLSClientConfig.RootCAs}
	return Target{Address: "sc://" + server.Listener.Addr().String(), TLS: trusting}, func() string {
		mu.Lock()
		defer mu.Unlock()
		return strings.Join(methods, " ")
	}
}

func clientOf(t *testing.T, target Target) *Client {
	t.Helper()
	c, err := New(target)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { c.Close(context.WithoutCancel(t.Context())) })
	return c
}

func TestTokenIsSentAndNeverShown(t *testing.T) {
	target, calls := mock(t, func(c call) {
		c.end("16", "refused%20"+c.Request.Header.Get("Authorization")+" for "+c.Request.Header.Get("X-Cluster"))
	})
	target.Address, target.Token = target.Address+"/;x-cluster=c%201", "hunter2"
	if err := clientOf(t, target).Configure(t.Context(), nil); err == nil || !strings.HasSuffix(err.Error(), "refused Bearer (the token) for c 1") {
		t.Errorf("the error is %v", err)
	}
	target.TLS = &tls.Config{}
	if err := clientOf(t, target).Configure(t.Context(), nil); err == nil || calls() != "Config" {
		t.Errorf("a server that is not trusted gives the error %v, and gets the calls %s", err, calls())
	}
}

func TestSilentServer(t *testing.T) {
	target, _ := mock(t, func(c call) { <-c.Context().Done() })
	c := clientOf(t, target)
	c.patience = 50 * time.Millisecond
	if err := c.Configure(t.Context(), nil); err == nil || !strings.Contains(err.Error(), "did not answer") {
		t.Errorf("the error is %v", err)
	}
}

func TestJobOutlivesItsConnection(t *testing.T) {
	target, calls := mock(t, func(c call) {
		switch {
		case c.method == "ExecutePlan":
			c.send(message{}.withText(13, "first"))
			panic(http.ErrAbortHandler)
		case c.method != "ReattachExecute":
		case text(c.request.find(5)) == "first":
			c.send(message{}.withText(13, "second"))
		case text(c.request.find(5)) == "second":
			c.send(message{}.withText(13, "last").with(14, nil))
		default:
			c.send(message{}.withText(13, "first"))
		}
	})
	if _, err := clientOf(t, target).Query(t.Context(), "SELECT 1"); err != nil || !strings.HasPrefix(calls(), "ExecutePlan ReattachExecute ReattachExecute") {
		t.Errorf("the error is %v after the calls %s", err, calls())
	}
}

func TestCancellingInterrupts(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	operations := make(chan string, 2)
	target, calls := mock(t, func(c call) {
		if c.method != "ReleaseSession" {
			operations <- text(c.request.find(6))
		}
		if c.method == "ExecutePlan" {
			cancel()
			<-c.Context().Done()
		}
	})
	if _, err := clientOf(t, target).Query(ctx, "SELECT 1"); !errors.Is(err, context.Canceled) || calls() != "ExecutePlan Interrupt" {
		t.Fatalf("the error is %v after the calls %s", err, calls())
	}
	if started, stopped := <-operations, <-operations; started == "" || stopped != started {
		t.Errorf("%q was started and %q stopped", started, stopped)
	}
}

func TestAddresses(t *testing.T) {
	for _, c := range []struct {
		Target
		host   string
		secure bool
	}{
		{Target{Address: "sc://spark.example"}, "spark.example:15002", false},
		{Target{Address: "sc://spark.example:443/;use_ssl=true"}, "spark.example:443", true},
		{Target{Address: "sc://spark.example/;use_ssl=false", Token: "t"}, "spark.example:15002", true},
		{Target{Address: "sc://[::1]:1", Token: "t"}, "[::1]:1", false},
		{Target{Address: "spark.example:15002"}, "", false},
		{Target{Address: "sc://spark.example/;use_ssl=yes"}, "", false},
		{Target{Address: "sc://spark.example", Token: "t\n"}, "", false},
	} {
		if e, err := c.resolve(); e.host != c.host || e.secure != c.secure || errors.Is(err, fault.ErrRequest) != (c.host == "") {
			t.Errorf("%s gives %+v and %v", c.Address, e, err)
		}
	}
}

func FuzzAnswers(f *testing.F) {
	f.Add([]byte(nest(message("rows"), 2, 2).withText(13, "id").withNumber(1, 7)))
	f.Fuzz(func(t *testing.T, data []byte) {
		_ = (&execution{receive: ignore}).take(data)
		if found, err := nest(data, 2, 2).withNumber(2, 1).find(2, 2); err != nil || len(found) != 1 || string(found[0]) != string(data) {
			t.Errorf("found %q and %v", found, err)
		}
	})
}
