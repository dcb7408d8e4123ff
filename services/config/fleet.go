package config

// Fleet is the [fleet] table.
type Fleet struct {
	URL         string // one or more, separated by commas
	Credentials string // a NATS credentials file
	Owner       string
	CA          string // tls.ca
	Cert        string // tls.cert
	Key         string // tls.key
}
