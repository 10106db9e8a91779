package connect

import (
	"cmp"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/tenon/tenon/internal/fault"
)

// TokenVariable is the environment variable in which Spark's own clients look for a token.
const TokenVariable = "SPARK_CONNECT_AUTHENTICATE_TOKEN"

const defaultPort = "15002"

// A Target is a server, and what it takes to be let in.
type Target struct {
	// Address is sc://HOST[:PORT], and perhaps /;name=value;name=value.
	Address string
	Token   string
	// TLS, if set, turns TLS on.
	TLS *tls.Config
}

type endpoint struct {
	host   string
	secure bool
	user   string
	header http.Header
}

// resolve never quotes the address in an error, since it may hold a secret.
func (t Target) resolve() (endpoint, error) {
	base, parameters, _ := strings.Cut(t.Address, ";")
	u, err := url.Parse(base)
	if err != nil || u.Scheme != "sc" || u.Hostname() == "" || u.User != nil || strings.Trim(u.Path, "/")+u.RawQuery+u.Fragment != "" {
		return endpoint{}, fault.Request("a Spark Connect address is sc://HOST:PORT, and may go on with /;use_ssl=true")
	}
	e := endpoint{host: net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPort)), user: "tenon", header: http.Header{}}
	// A token crosses a network only encrypted.
	e.secure = t.TLS != nil || t.Token != "" && u.Hostname() != "localhost" && !net.ParseIP(u.Hostname()).IsLoopback()
	for parameter := range strings.FieldsFuncSeq(parameters, func(r rune) bool { return r == ';' }) {
		if err := e.set(parameter); err != nil {
			return endpoint{}, err
		}
	}
	if strings.ContainsFunc(t.Token, func(r rune) bool { return r <= ' ' || r > '~' }) {
		return endpoint{}, fault.Request("the token for Spark has a space, a line end or another character that no token has")
	}
	if t.Token != "" {
		e.header.Set("Authorization", "Bearer "+t.Token)
	}
	e.header.Set("Content-Type", "application/grpc")
	e.header.Set("Te", "trailers")
	return e, nil
}

// set takes one parameter of an address. As in Spark's clients, one that is not known is sent as a header.
func (e *endpoint) set(parameter string) error {
	name, escaped, ok := strings.Cut(parameter, "=")
	text, err := url.PathUnescape(escaped)
	switch name = strings.ToLower(name); {
	case !ok || err != nil:
		return fault.Request("the parameters of a Spark Connect address are written /;name=value;name=value")
	case name == "token" || name == "authorization":
		return fault.Request("a token in the address can be seen by others: put it in the environment variable %s", TokenVariable)
	case name == "session_id":
		return fault.Request("tenon changes its Spark session's settings, so it starts one of its own: leave session_id out of the address")
	case name == "use_ssl" && !strings.EqualFold(text, "true") && !strings.EqualFold(text, "false"):
		return fault.Request("use_ssl is true or false")
	case name == "use_ssl":
		e.secure = e.secure || strings.EqualFold(text, "true")
	case name == "user_id":
		e.user = text
	default:
		e.header.Set(strings.Replace(name, "user_agent", "user-agent", 1), text)
	}
	return nil
}
