package config

// Egress is an [egress.NAME] table: a secret and the destinations that receive it.
type Egress struct {
	Name         string
	Destinations []Destination
	Secret       Secret
	Callers      []string // the processes that may use the secret; empty means all
}

// Destination is one entry of destinations.
type Destination struct {
	Text       string // as written
	Host       string // lower case; without the "*." of a wildcard
	Subdomains bool   // "*.domain", which does not match the bare domain
	Port       int    // 0 means 443 and 80
	Prefix     string // whole leading path segments, as "/v1"; empty for every path
	Suffix     string // for "host/*/suffix", as "/suffix"
}

// Secret says where a secret comes from and where it goes in a request. It never holds the value.
type Secret struct {
	Scheme        string // "env" or "aws"
	Name          string // what follows "://"
	Placement     string // "header", "basic_auth" or "query_param"
	Header        string
	Prefix        string
	Param         string
	Always        bool // inject = "always"
	PhantomPrefix string
}
