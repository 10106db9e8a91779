// Package spark runs tenon's joins on Apache Spark 4, through Spark Connect.
//
//	orders, customers := tenon.Open("s3a://shop/orders"), tenon.Open("table:crm.customers")
//	report, err := orders.Join(customers, tenon.On("customer")).
//		WriteFile(ctx, "s3a://shop/joined.parquet", spark.On("sc://spark.example.com:15002"))
//
// The rows and columns are those that the local engine gives, in no promised order.
// Paths are the cluster's, table:NAME is a table of its catalog, and an output
// is a folder of part files. What would not keep its meaning there is [tenon.ErrRequest].
// Cancelling the context stops the job on the cluster.
package spark

import (
	"crypto/tls"
	"os"

	"github.com/tenon/tenon"
	"github.com/tenon/tenon/internal/flow"
	"github.com/tenon/tenon/internal/remote"
	"github.com/tenon/tenon/internal/spark/connect"
	"github.com/tenon/tenon/internal/spark/query"
)

// On has the cluster at an address do the work of a call. The address is sc://HOST:PORT,
// and may go on with parameters, as in sc://HOST:443/;use_ssl=true;x-databricks-cluster-id=ID.
//
// A token is taken from the environment variable SPARK_CONNECT_AUTHENTICATE_TOKEN. It
// turns TLS on, unless the host is this machine.
func On(address string, options ...Option) tenon.RunOption {
	e := engine{target: connect.Target{Address: address, Token: os.Getenv(connect.TokenVariable)}}
	for _, option := range options {
		option(&e)
	}
	return tenon.RunOn(e)
}

// An Option says how to use a cluster.
type Option func(*engine)

// Token gives the bearer token, in place of the environment's.
func Token(token string) Option { return func(e *engine) { e.target.Token = token } }

// TLS encrypts the connection as config says.
func TLS(config *tls.Config) Option { return func(e *engine) { e.target.TLS = config } }

// NoReport saves the jobs that count rows and look for hints. The checks still run, and the report has only
// the warnings that need no counting. [tenon.ReportFile] and [tenon.Detailed] override it.
func NoReport() Option { return func(e *engine) { e.options.NoReport = true } }

type engine struct {
	target  connect.Target
	options query.Options
}

func (e engine) Start(run *flow.Run, settings remote.Settings) (remote.Session, error) {
	client, err := connect.New(e.target)
	if err != nil {
		return nil, err
	}
	return query.Start(run, client, settings, e.options)
}
