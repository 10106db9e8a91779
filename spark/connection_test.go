package spark_test

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/spark/connect"
	"github.com/tenon/tenon/spark"
)

func TestTokenAndTLSReachTheServer(t *testing.T) {
	var authorization atomic.Value
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		authorization.Store(r.Header.Get("Authorization"))
		w.WriteHeader(http.StatusUnauthorized)
	}))
	server.EnableHTTP2 = true
	server.StartTLS()
	defer server.Close()
	trusting := &tls.Config{RootCAs: x509.NewCertPool()}
	trusting.RootCAs.AddCert(server.Certificate())

	t.Setenv(connect.TokenVariable, "ambient")
	for want, options := range map[string][]spark.Option{
		"Bearer ambient": {spark.TLS(trusting)},
		"Bearer given":   {spark.TLS(trusting), spark.Token("given")},
	} {
		cluster := spark.On("sc://"+server.Listener.Addr().String(), options...)
		_, err := joinOfTables(tenon.On("id")).WriteFile(t.Context(), "/out/joined.parquet", cluster)
		if got := authorization.Load(); err == nil || got != want {
			t.Errorf("the server got %v and not %s, and its refusal gave the error %v", got, want, err)
		}
	}
}
