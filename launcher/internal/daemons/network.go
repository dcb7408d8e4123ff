package daemons

// networkReads is what it takes to resolve a name and to check a certificate, on the common systems.
var networkReads = []string{
	"/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf",
	"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/ca-bundle.pem", "/etc/pki/tls/certs", "/etc/pki/ca-trust",
	"/etc/ca-certificates", "/var/lib/ca-certificates", "/usr/share/ca-certificates", "/usr/local/share/ca-certificates",
}
