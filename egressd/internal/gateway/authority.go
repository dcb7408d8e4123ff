package gateway

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net"

	lru "github.com/hashicorp/golang-lru/v2"
)

const maxCertificates = 1024

// authority vouches, to the box alone, for whichever host a stream was opened to.
type authority struct {
	config *tls.Config

	certificate *x509.Certificate
	key         any
	leafKey     *ecdsa.PrivateKey
	leaves      *lru.Cache[string, *tls.Certificate]
}

func newAuthority(certificate, key []byte) (*authority, error) {
	a := &authority{}
	var errs [4]error
	a.certificate, errs[0] = x509.ParseCertificate(certificate)
	a.key, errs[1] = x509.ParsePKCS8PrivateKey(key)
	a.leafKey, errs[2] = ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	a.leaves, errs[3] = lru.New[string, *tls.Certificate](maxCertificates)
	a.config = &tls.Config{
		NextProtos: []string{"h2", "http/1.1"},
		// The stream never leaves the machine, so it gets the cheapest handshake and full records.
		CurvePreferences:            []tls.CurveID{tls.X25519, tls.CurveP256},
		SessionTicketsDisabled:      true,
		DynamicRecordSizingDisabled: true,
		GetCertificate: func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
			return a.leaf(hello.Conn.(*stream).passage.target.Host)
		},
	}
	return a, errors.Join(errs[:]...)
}

func (a *authority) leaf(host string) (*tls.Certificate, error) {
	if leaf, ok := a.leaves.Get(host); ok {
		return leaf, nil
	}
	template := &x509.Certificate{
		NotBefore: a.certificate.NotBefore, NotAfter: a.certificate.NotAfter, BasicConstraintsValid: true,
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	template.Subject.CommonName = host[:min(len(host), 64)] // the most that X.509 allows
	if address := net.ParseIP(host); address != nil {
		template.IPAddresses = []net.IP{address}
	} else {
		template.DNSNames = []string{host}
	}
	der, err := x509.CreateCertificate(rand.Reader, template, a.certificate, a.leafKey.Public(), a.key)
	if err != nil {
		return nil, err
	}
	leaf := &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: a.leafKey}
	a.leaves.Add(host, leaf)
	return leaf, nil
}
